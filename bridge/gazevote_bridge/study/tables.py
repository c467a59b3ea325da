"""A study's tables, over all participants in its folder."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import polars as pl

from gazevote.analysis import Options, Results
from gazevote.analysis.tables import COLUMNS
from gazevote.errors import UserError
from gazevote.record import TrialRecord
from gazevote.tables.write import write_table
from gazevote_bridge.recordings.trials import read_recording
from gazevote_bridge.study.design import TRIAL_COLUMNS, Question
from gazevote_bridge.study.folder import TABLES, StudyFolder
from gazevote_bridge.study.progress import Incident, Progress, main_part
from gazevote_bridge.study.withdrawal import remove_results

_WHOLE = ("number", "block_number", "showings", "skipped", "gaze_usable")
_REAL = ("decision_ms", "lost_share", "accuracy_deg")
_TYPES: dict[str, type] = dict.fromkeys(_WHOLE, int) | dict.fromkeys(_REAL, float)
_ANSWER_TYPES: dict[str, type] = {"scale": int, "number": float, "choice": str, "text": str}


def write_tables(folder: StudyFolder) -> pl.DataFrame:
    """Returns the summary, which is empty if everybody has withdrawn."""
    everyone = folder.everyone()
    if deleted := folder.only_in_tables():
        folder.retire(deleted)
        remove_results(folder)
    if not everyone and folder.retired():
        return pl.DataFrame()
    if not everyone:
        raise UserError(f"{folder.path} holds no participant. Name a study's folder with --out.")
    study = everyone[0].study
    asked = study.questions("after_trial")
    schema = {name: _TYPES.get(name, str) for name in TRIAL_COLUMNS} | {
        question.id: str for question in asked
    }
    decisions = _frame([row for each in everyone for row in _decisions(each, asked)], schema)
    decisions = decisions.cast({question.id: _ANSWER_TYPES[question.kind] for question in asked})
    answers = _frame(
        [row for each in everyone for row in _answers(each)],
        dict.fromkeys(("participant", "question", "condition", "answer"), str),
    )
    truth = _frame(
        [(each.participant, aoi, int(on)) for each in everyone for aoi, on in (each.marked or {}).items()],
        {"participant": str, "aoi": str, "relevant": int},
    )
    incidents = _frame(
        [(each.participant, *dict(logged).values()) for each in everyone for logged in each.incidents],
        dict.fromkeys(("participant", *Incident.model_fields), str),
    )
    summary = _summary(decisions, asked, answers, study.questions("closing"))
    for name, table in {
        "decisions": decisions,
        "answers": answers,
        "truth": truth,
        "summary": summary,
        "incidents": incidents,
    }.items():
        write_table(folder.path / f"{name}.csv", table)
    keep, highlight = study.rules
    results = Results.of(_learning_trials(folder, everyone), Options(keep=keep, highlight=highlight), False)
    for name in COLUMNS:
        write_table(folder.path / f"{name}.csv", getattr(results, name))
    for name in TABLES:
        with suppress(FileNotFoundError):
            (folder.path / f"{name}.csv").chmod(0o600)
    return summary


def _frame(rows: list[tuple[Any, ...]], schema: dict[str, type]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema, orient="row")


def _decisions(progress: Progress, asked: list[Question]) -> Iterator[tuple[Any, ...]]:
    for name, number, block, block_number, listing in progress.slots:
        if done := progress.trials.get(name):
            yield (
                *(progress.participant, name, number, block.name, block_number, block.kind, block.condition),
                *(done.listing or listing, done.decision_ms, progress.showings.get(name, 0)),
                int(done.decision_ms is None),
                *(int(done.gaze_usable), done.lost_share, done.accuracy_deg),
                *(";".join(done.highlighted), ";".join(done.faded), done.shown_condition, done.shown_url),
                *(done.answers.get(question.id) for question in asked),
            )


def _answers(progress: Progress) -> Iterator[tuple[Any, ...]]:
    given = (progress.opening or {}) | (progress.closing or {})
    for question in progress.study.questions("opening") + progress.study.closing:
        if question.id in given:
            yield progress.participant, question.name, question.condition, given[question.id]


def _summary(
    decisions: pl.DataFrame, asked: list[Question], answers: pl.DataFrame, closing: list[Question]
) -> pl.DataFrame:
    """Each participant's mean comes first, so that the spread is between participants."""
    planned, shown = pl.col("condition"), pl.col("shown_condition")
    condition = pl.when(planned == shown).then(planned).otherwise(planned + ", shown as " + shown)
    tests = decisions.filter(kind="test", skipped=0).with_columns(condition=condition)
    tests = tests.sort("condition", maintain_order=True)
    measured = [(tests, "decision_ms", pl.col("decision_ms"))]
    for question in asked:
        measured += _measures(tests, question, pl.col(question.id))
    for question in closing:
        own = answers.filter(pl.col("condition").eq_missing(question.condition), question=question.name)
        measured += _measures(own, question, pl.col("answer"))
    values = pl.concat(
        rows.select("participant", "condition", measure=pl.lit(name), value=value.cast(pl.Float64))
        for rows, name, value in measured
    )
    means = values.group_by("measure", "condition", "participant", maintain_order=True).mean()
    value = pl.col("value")
    return means.group_by("measure", "condition", maintain_order=True).agg(
        participants=pl.len(), mean=value.mean().round(3), sd=value.std().round(3)
    )


def _measures(
    rows: pl.DataFrame, question: Question, answer: pl.Expr
) -> list[tuple[pl.DataFrame, str, pl.Expr]]:
    """A choice is measured by the share of each option."""
    if question.kind in ("scale", "number"):
        return [(rows, question.name, answer)]
    return [(rows, f"{question.name}: {option}", answer == option) for option in question.options]


def _learning_trials(folder: StudyFolder, everyone: list[Progress]) -> Iterator[TrialRecord]:
    for progress in everyone:
        for slot in progress.slots:
            done = progress.trials.get(slot.name)
            if slot.block.kind == "learning" and done and done.decision_ms is not None:
                path = folder.recording(progress.participant, slot.name)
                if whole := main_part(read_recording(path, Options())):
                    # A participant's trials make one verdict, whichever site and recording they are of.
                    yield replace(whole, recorded=None, begin=None)
