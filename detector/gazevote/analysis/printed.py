"""The verdict as the terminal shows it: short, however large the study."""

from collections import Counter
from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from gazevote.analysis.tables import Summary
from gazevote.core import METRICS, Exclusion, Rule, ScoreRule, Verdict
from gazevote.wording import count

MAX_ROWS = 25
_MAX_VERDICTS = 3
_MAX_GROUPS = 8
_BAR_CELLS = 20


def printed_verdict(summary: Summary, per_trial: bool, ascii_only: bool = False) -> Iterator[RenderableType]:
    totals = {
        "participant": len(summary.participants),
        "trial": summary.trials,
        "fixation": summary.fixations,
    }
    yield Text(", ".join(count(number, noun) for noun, number in totals.items()) + ".", "bold")
    yield from (Text(f"{count(n, 'trial')} didn't count: {why}.") for why, n in summary.left_out.items())
    if summary.left_out[Exclusion.MOSTLY_LOST]:
        yield Text("Gaze is lost where it is missing or far off the screen, or stays on exactly one point.")
    elif not summary.fixations and summary.left_out[Exclusion.LEFT_OUT] < summary.trials:
        yield Text("No fixations were found. Check --px-per-degree, and that the times are in milliseconds.")
    if summary.fixations and not summary.trials_with_aois:
        yield Text("Without AOIs there is no verdict. Give them with --aois FILE.")
    verdicts = {key: verdict for key, verdict in summary.verdicts.items() if verdict.aois}
    if len(verdicts) > _MAX_VERDICTS:
        unit, glyphs = "trial" if per_trial else "participant", "#+." if ascii_only else "█▒·"
        kinds = list(dict.fromkeys(pool[2:] for pool in verdicts))
        for kind in kinds[:_MAX_GROUPS]:
            alike = [verdict for pool, verdict in verdicts.items() if pool[2:] == kind]
            yield _across(alike, unit, glyphs, " / ".join(filter(None, kind)))
        if kinds[_MAX_GROUPS:]:
            yield Text(f"The tables have {count(len(kinds) - _MAX_GROUPS, 'more group')}.")
    else:
        yield from (_single(verdict, " / ".join(filter(None, key))) for key, verdict in verdicts.items())
    yield from (Text(rules, "dim") for rules in dict.fromkeys(map(rules_in_words, verdicts.values())))


def rules_in_words(verdict: Verdict) -> str:
    return f"Highlighted with {_words(verdict.highlight_rule)}. Faded without {_words(verdict.keep_rule)}."


def _single(verdict: Verdict, title: str) -> Table:
    table = _table(
        title, len(verdict.aois), "Verdict", _right("Votes"), _right("Score"), *map(str.upper, METRICS)
    )
    highlight, fade = verdict.highlight, verdict.fade
    rows = zip(verdict.aois, verdict.votes, verdict.score, verdict.ballots, strict=True)
    ranked = sorted(rows, key=lambda row: (row[0] not in highlight, row[0] in fade, -row[1], -row[2]))
    for aoi, votes, score, ballots in ranked[:MAX_ROWS]:
        word, style = (
            ("highlight", "bold") if aoi in highlight else ("fade", "dim") if aoi in fade else ("keep", "")
        )
        marks = (" +" if ballot else " -" for ballot in ballots)
        table.add_row(_name(aoi), word, str(votes), f"{score:+.2f}", *marks, style=style)
    return table


def _across(verdicts: list[Verdict], unit: str, glyphs: str, profile: str) -> Table:
    shown = Counter(aoi for verdict in verdicts for aoi in verdict.aois)
    highlighted = Counter(aoi for verdict in verdicts for aoi in verdict.highlight)
    faded = Counter(aoi for verdict in verdicts for aoi in verdict.fade)
    headings = map(_right, (f"{unit.capitalize()}s", "Highlight", "Keep", "Fade"))
    title = f"Across {count(len(verdicts), unit)}" + (profile and f" / {profile}")
    table = _table(title, len(shown), *headings, "")
    for aoi in sorted(shown, key=lambda aoi: (faded[aoi] - highlighted[aoi]) / shown[aoi])[:MAX_ROWS]:
        high, low = highlighted[aoi] / shown[aoi], faded[aoi] / shown[aoi]
        solid, unfaded = round(high * _BAR_CELLS), round((1 - low) * _BAR_CELLS)
        bar = (glyphs[0] * solid).ljust(unfaded, glyphs[1]).ljust(_BAR_CELLS, glyphs[2])
        shares = (f"{share:.0%}" for share in (high, abs(1 - high - low), low))
        table.add_row(_name(aoi), f"{shown[aoi]:,}", *shares, bar)
    return table


def _table(title: str, aois: int, *columns: Column | str) -> Table:
    return Table(
        Column("AOI", no_wrap=True, max_width=24),
        *columns,
        title=_name(title) if title else None,
        title_justify="left",
        title_style="bold",
        caption=f"and {count(aois - MAX_ROWS, 'more AOI')}" if aois > MAX_ROWS else None,
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
    )


def _right(heading: str) -> Column:
    return Column(heading, justify="right")


def _name(name: str) -> Text:
    """A name stays text: neither Rich's markup nor the terminal's control codes act."""
    return Text("".join(letter if letter.isprintable() else " " for letter in name[:100]))


def _words(rule: Rule) -> str:
    if isinstance(rule, ScoreRule):
        return f"a score of {rule.cutoff:g}"
    return count(rule.votes, "vote") + (f" from {rule.stages} stages" if rule.stages > 1 else "")
