"""The one kind of failure that users are meant to see."""


class UserError(Exception):
    """Its message is one line that names the cause and the remedy."""
