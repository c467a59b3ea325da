"""Shows a recording of format version 1 as one of today's format. The file itself is never changed."""

import json
import sqlite3
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

# Temporary tables and views hide the file's own of the same name.
_UPGRADE = """
CREATE TEMP VIEW header AS SELECT json_set(
    json,
    '$.override', json_set(json_extract(json, '$.direction'), '$.is_test', json('{is_test}')),
    '$.gaze_kind', CASE json_extract(json, '$.source')
        WHEN 'mouse' THEN 'pointer' WHEN 'simulated' THEN 'simulated' ELSE 'eye' END
) AS json FROM main.header;
CREATE TEMP VIEW events AS SELECT seq, t_ms, type, browser,
    CASE WHEN type = 'choose' AND json_valid(body) THEN json_remove(body, '$.live') ELSE body END AS body
FROM main.events;
CREATE TEMP VIEW screenshots AS SELECT *, NULL AS t_ms FROM main.screenshots;
CREATE TEMP TABLE notes (t_ms, type, browser, json);
"""
_LAST_BEGIN = """SELECT json_extract(body, '$.trial') FROM main.events WHERE type = 'begin' AND browser = ?
AND json_valid(body) AND json_extract(body, '$.tab') = ? ORDER BY seq DESC"""
_LAST_COMMAND = (
    "SELECT max(t_ms) FROM main.events WHERE type IN ('choose', 'learn_again', 'forget') AND t_ms <= ?"
)


def upgrade(db: sqlite3.Connection, path: Path) -> None:
    """Its adaptations were kept as they were sent: by tab, and with AOIs that the page didn't have.

    Each belongs to the trial whose verdict comes next in its tab, or else to the tab's last trial.
    """
    db.execute("PRAGMA temp_store = MEMORY")
    db.executescript(_UPGRADE.format(is_test=json.dumps(_is_test_trial(db, path))))
    rows = [
        list(row) for row in db.execute("SELECT t_ms, type, browser, json FROM main.notes ORDER BY rowid")
    ]
    unowned: dict[tuple[str, int], list[list[object]]] = defaultdict(list)
    last_verdict: dict[tuple[str, int], tuple[str, float]] = {}
    for row in rows:
        t_ms, kind, browser, text = row
        # A note that makes no sense stays as it is, for the reader to refuse.
        with suppress(ValueError, LookupError, TypeError):
            note = json.loads(text)
            if kind == "adaptation":
                unowned[browser, note["tab"]].append(row)
            elif kind == "verdict":
                _assign(unowned.pop((browser, note["tab"]), []), note["trial"])
                last_verdict[browser, note["tab"]] = note["trial"], t_ms
    for tab, adaptations in unowned.items():
        (trial,) = db.execute(_LAST_BEGIN, tab).fetchone() or ("",)
        ended, ended_ms = last_verdict.get(tab, ("", 0))
        if ended.partition("@")[0] == trial and (
            restart_ms := db.execute(_LAST_COMMAND, (ended_ms,)).fetchone()[0]
        ):
            trial = f"{trial}@{restart_ms:.0f}"
        _assign(adaptations, trial)
    with db:
        db.executemany("INSERT INTO temp.notes VALUES (?, ?, ?, ?)", rows)


def _is_test_trial(db: sqlite3.Connection, path: Path) -> bool:
    """In the file an unadapted one looks like practice, but the study's progress lies beside it."""
    query = (
        "SELECT json_extract(json, '$.direction.label'), json_extract(json, '$.direction.mode') FROM header"
    )
    label, mode = db.execute(query).fetchone() or (None, None)
    with suppress(OSError, ValueError, LookupError, TypeError):
        blocks = json.loads(path.with_name("progress.json").read_bytes())["study"]["blocks"]
        tests = [block["name"] for block in blocks if block["kind"] == "test"]
        return str(label).rpartition("-")[0] in tests
    return bool(label) and mode not in (None, "off")


def _assign(adaptations: list[list[object]], trial: str) -> None:
    for row in adaptations:
        with suppress(AttributeError, LookupError):
            sent = json.loads(str(row[3]))
            shown = {
                state: [aoi for aoi, ids in sent[state].items() if ids] for state in ("highlight", "fade")
            }
            row[3] = json.dumps({"tab": sent["tab"], "trial": trial, **shown})
