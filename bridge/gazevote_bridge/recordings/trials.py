"""A recording as a format of the library's: its trial records, each with the verdict that followed it."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from gazevote import TrialRecord, Verdict
from gazevote.analysis import Options
from gazevote.errors import notes
from gazevote.page_history import PageHistory
from gazevote.record import Recorded, RecordedProfile
from gazevote_bridge.engine.commands import Choose
from gazevote_bridge.engine.events import Commanded, Event, Optics, Reported, TrialEnded
from gazevote_bridge.engine.profiles import Choices, ProfileKey
from gazevote_bridge.engine.setup import Setup
from gazevote_bridge.recordings.format import Calibration, VerdictNote
from gazevote_bridge.recordings.page_histories import PageHistories
from gazevote_bridge.recordings.reader import Recording, open_recording

_SETTINGS = ("filter", "snap_degrees", "pass_gap_ms")
_RULES = ("keep", "highlight")


def read_recording(path: Path, options: Options) -> Iterator[TrialRecord]:
    if options.aois is not None:
        notes.warning(f"{path}: a recording has its own AOIs, so --aois is not used for it.")
    with open_recording(path) as recording:
        records = recorded_trials(recording, options)
        if first := next(records, None):
            yield first
            yield from records
        else:
            notes.warning(f"{path}: no gaze fell on a page of a switched-on site while it was recorded.")


def recorded_trials(recording: Recording, options: Options) -> Iterator[TrialRecord]:
    """As they were decided live, unless the options change the method."""
    header = recording.header
    calibrations = [note.model_dump() for note in recording.notes("calibration", Calibration)]
    trials, pages, last_verdicts = _replay(recording, options)
    filter_name = options.filter or header.settings.filter
    numbers: Counter[str] = Counter()
    for ended, page in zip(trials, pages, strict=True):
        key, record, verdict = ended.key, ended.record, ended.verdict
        assert record.begin
        numbers[key.participant] += 1
        name = f"{key.kind} pages of {key.site}" + f" ({key.gaze} gaze)" * (key.gaze != "tracker")
        device = header.device or header.source
        profile = RecordedProfile(name, header.started, device, calibrations, last_verdicts[key], filter_name)
        is_unnamed = key.participant == Choices().participant
        yield replace(
            record,
            participant=(is_unnamed and options.participant) or key.participant,
            name=record.name or str(numbers[key.participant]),
            recorded=Recorded(profile, verdict, recording.screenshots(record.begin.id), page),
        )


def _replay(
    recording: Recording, options: Options
) -> tuple[list[TrialEnded], list[PageHistory | None], dict[ProfileKey, Verdict]]:
    """The trials that were looked at, their pages, and the verdict that each profile ended with."""
    setup = _setup(recording.header, options)
    engine = recording.engine(setup, correct_offset=options.correct_offset)
    noted: dict[str, deque[VerdictNote]] = defaultdict(deque)
    for note in () if setup else recording.notes("verdict", VerdictNote):
        noted[note.trial].append(note)
    trials: list[TrialEnded] = []
    histories, pages = PageHistories(recording) if options.with_pages else None, list[PageHistory | None]()
    last_noted: dict[ProfileKey, tuple[Verdict, Verdict]] = {}
    """As the replay had it, and as it was live."""
    for event in recording.events():
        for ended in engine.handle(_with_options(event, options)):
            if not isinstance(ended, TrialEnded):
                continue
            assert ended.record.begin
            if own := noted[ended.record.begin.id]:
                last_noted[ended.key] = ended.verdict, _as_noted(own.popleft(), ended.verdict)
            if not ended.record.is_stub:
                trials.append(ended._replace(verdict=_as_live(ended.verdict, last_noted.get(ended.key))))
                pages.append(histories.of(ended) if histories else None)
        if histories:
            histories.follow(event)
    # Pins, rules and "learn again" can change a verdict after its last trial.
    last_aois = {ended.key: ended.aois_on_page for ended in trials}
    return (
        trials,
        pages,
        {
            key: _as_live(engine.readout.verdict(key, aois), last_noted.get(key))
            for key, aois in last_aois.items()
        },
    )


def _as_noted(note: VerdictNote, replayed: Verdict) -> Verdict:
    return note.judgement.verdict(note.plan) if note.judgement else replace(replayed, overruled=note.plan)


def _as_live(verdict: Verdict, last_noted: tuple[Verdict, Verdict] | None) -> Verdict:
    """The verdict that was noted last, if nothing has happened since that would change it."""

    def summary(each: Verdict) -> object:
        return each.plan, each.z.tobytes(), each.keep_rule, each.highlight_rule

    return last_noted[1] if last_noted and summary(last_noted[0]) == summary(verdict) else verdict


def _setup(header: Setup, options: Options) -> Setup | None:
    """None if the options change nothing."""
    if not _given(options, *_SETTINGS, *_RULES, "px_per_degree") and not options.correct_offset:
        return None
    settings = header.settings.model_copy(update=_given(options, *_SETTINGS))
    choices = header.choices.model_copy(update=_given(options, *_RULES))
    return header.model_copy(update={"settings": settings, "choices": choices})


def _with_options(event: Event, options: Options) -> Event:
    match event:
        case Reported(browser, Optics() as optics):
            return Reported(browser, optics.model_copy(update=_given(options, "px_per_degree")))
        case Commanded(t_ms, Choose() as choose):
            return Commanded(t_ms, choose.model_copy(update=_given(options, *_RULES)))
    return event


def _given(options: Options, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name)) is not None}
