"""Phrases that several messages share."""


def count(number: int, noun: str) -> str:
    """Such as "1 trial" or "1,200 trials"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
