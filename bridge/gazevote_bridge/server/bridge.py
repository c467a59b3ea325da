"""Joins the source, the engine, the browsers, the profiles and the recorder. It runs on one event loop."""

import asyncio
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from gazevote.errors import UserError
from gazevote_bridge.engine.commands import Choose, Command, Forget, Recalibrated
from gazevote_bridge.engine.engine import Engine
from gazevote_bridge.engine.events import (
    ChoicesChanged,
    Closed,
    Commanded,
    Event,
    Forgotten,
    Optics,
    Output,
    ProfileChanged,
    Reported,
    Send,
    TrialEnded,
)
from gazevote_bridge.engine.profiles import Choices, ProfileKey
from gazevote_bridge.engine.readout import Readout, TabState
from gazevote_bridge.engine.settings import Settings
from gazevote_bridge.engine.setup import Setup
from gazevote_bridge.gaze.clock import Clock, StallWatch
from gazevote_bridge.gaze.samples import Samples
from gazevote_bridge.protocol.messages import Begin, Capture, Model, Pointer, Report, Screen, Status, Welcome
from gazevote_bridge.recordings.format import Header, NoteType
from gazevote_bridge.recordings.recorder import Recorder
from gazevote_bridge.server.outbox import Outbox
from gazevote_bridge.server.profile_store import ProfileStore
from gazevote_bridge.sources import Viewing
from gazevote_bridge.sources.base import Source, SourceStatus
from gazevote_bridge.sources.feed import Feed
from gazevote_bridge.sources.mouse import MouseSource
from gazevote_bridge.sources.simulated import SimulatedSource

_BATCH_MS = 50.0
"""Samples reach the engine in batches of this length, or just before any other event."""
_CHORES_MS = 500.0


@dataclass(frozen=True)
class BridgeConfig:
    source: Source
    home: Path
    """Where profiles and recordings are kept."""
    clock: Clock = field(default_factory=Clock)
    participant: str | None = None
    settings: Settings = field(default_factory=Settings)
    viewing: Viewing = field(default_factory=Viewing)
    tell: Callable[[str], None] = lambda _: None
    """Takes each line that the person at the terminal should see."""
    is_study: bool = False
    """A study alone says who takes part, what is painted and what is recorded."""


class Bridge:
    def __init__(self, config: BridgeConfig) -> None:
        self.config, source = config, config.source
        self.clock, self.stalls = config.clock, StallWatch(_CHORES_MS)
        self.feed = Feed(source, self.clock, self._on_samples, self._on_status, viewing=config.viewing)
        self.store = ProfileStore(config.home / "profiles.db")
        self.recorder: Recorder | None = None
        self.recording_problem = ""
        """Why the last recording stopped by itself."""
        self.calibration: dict[str, object] | None = None
        self.outboxes: dict[str, Outbox] = {}
        self.on_trial: Callable[[TrialEnded], None] = lambda _: None
        self._batch: list[Samples] = []
        setup = Setup(
            gaze=source.profile_name,
            gaze_kind=source.kind,
            settings=config.settings,
            choices=self.store.choices,
        )
        self._engine = Engine(setup, self.store.profiles)
        if config.participant:
            self.command(Choose(participant=config.participant))
        if isinstance(source, MouseSource | SimulatedSource):
            source.clock = self.clock
        if isinstance(source, SimulatedSource):
            source.visible_aois = lambda: self.readout.visible_aois()

    @property
    def readout(self) -> Readout:
        return self._engine.readout

    async def run(self) -> None:
        """Runs until cancelled."""
        try:
            await asyncio.gather(self.feed.run(), self._do_chores())
        finally:
            self.stop_recording()
            self.restart_engine()
            self.store.close()

    def connect(self, browser: str, outbox: Outbox) -> None:
        self.outboxes[browser] = outbox
        outbox.put(self._welcome())
        outbox.put(self.status())

    def disconnect(self, browser: str, outbox: Outbox) -> None:
        """The browser's trials pause, and go on if it comes back."""
        if self.outboxes.get(browser) is outbox:
            del self.outboxes[browser]
            if display := self.readout.display(browser):
                self.report(browser, Screen(t_ms=self.clock.now_ms(), display=display, windows=[]))

    def report(self, browser: str, message: Report) -> None:
        self._handle(Reported(browser, message))
        if isinstance(message, Screen | Begin) and (display := self.readout.display(browser)):
            px_per_degree = self.feed.px_per_degree(*display[2:])
            self._handle(Reported(browser, Optics(t_ms=message.t_ms, px_per_degree=px_per_degree)))

    def command(self, command: Command) -> None:
        if isinstance(command, Choose):
            command = self.store.with_own_choices(command)
        elif isinstance(command, Forget) and not command.site:
            # Otherwise the active participant's name would stay.
            self.command(Choose(**dict(Choices(), correct_offset=None)))
        self._handle(Commanded(self.clock.now_ms(), command))

    def point(self, browser: str, pointer: Pointer) -> None:
        if isinstance(source := self.config.source, MouseSource) and (
            display := self.readout.display(browser)
        ):
            (left, top, width, height), at = display, pointer.screen
            source.point = at and ((at[0] - left) / width, (at[1] - top) / height)

    def status(self) -> Status:
        source, (state, message) = self.config.source.name, (self.feed.status.state, self.feed.status.message)
        return Status(source=source, state=state, message=message, recording=bool(self.recorder))

    def note_calibration(self, result: dict[str, object]) -> None:
        self.calibration = result
        self._note("calibration", result)

    def display_size(self) -> tuple[float, float]:
        """The tracked display's, in dip, as the newest browser to connect has reported it."""
        displays = filter(None, map(self.readout.display, reversed(self.outboxes)))
        return next((display[2:] for display in displays), (1920.0, 1080.0))

    def start_recording(
        self, path: Path, *, screenshots: bool = False, participant: str | None = None, fresh: bool = False
    ) -> None:
        """Switches to `participant`. `fresh` deletes their profiles. If it can't start, neither is done."""
        if self.recorder:
            raise UserError(f"{self.recorder.path.name} is being recorded. Stop it first.")
        loop, source = asyncio.get_running_loop(), self.config.source
        started = datetime.now().astimezone().replace(microsecond=0)
        participant = participant or self.store.choices.participant
        header = Header(
            **dict(self.readout.setup(), choices=self.store.choices_of(participant)),
            started=started,
            start_ms=self.clock.now_ms(),
            source=source.name,
            device=source.device,
        )

        def on_failure(problem: str) -> None:
            loop.call_soon_threadsafe(self._recording_failed, path, problem)

        recorder = Recorder(path, header, screenshots, on_failure)
        self.end_trials()
        if participant != self.store.choices.participant:
            self.command(Choose(participant=participant))
        if fresh:
            self.store.delete([key for key in self.store.profiles if key.participant == participant])
            # The offset that was estimated may be another person's too.
            self.command(Recalibrated())
        self.restart_engine()
        self.recorder, self.recording_problem = recorder, ""
        if self.calibration:
            self._note("calibration", self.calibration)
        self._announce_status()

    def stop_recording(self) -> Path | None:
        """Returns the file, if one was being recorded."""
        self._hand_over_samples()
        recorder, self.recorder = self.recorder, None
        if recorder:
            recorder.writer.close()
            self._announce_status()
        return recorder.path if recorder else None

    def needs_screenshot(self) -> list[TabState]:
        return self.recorder.needs_screenshot(self.readout, self.clock.now_ms()) if self.recorder else []

    def unlearn(self, trial_ids: Mapping[ProfileKey, Collection[str]]) -> int:
        """Drops trials from the profiles, and returns how many. No recording may be running."""
        self.end_trials()
        dropped = self.store.unlearn(trial_ids)
        self.restart_engine()
        return dropped

    def end_trials(self) -> None:
        self._handle(Closed(self.clock.now_ms()))

    def restart_engine(self) -> None:
        """Ends all trials, and asks each browser for its whole state: a recording must start from nothing."""
        self.end_trials()
        self._engine = Engine(
            self.readout.setup(), self.store.profiles, offsets=self.readout.offset_estimator()
        )
        for outbox in self.outboxes.values():
            outbox.put(self._welcome())

    def send_news_of_gaze(self) -> None:
        self._carry_out(self.readout.news_of_gaze())

    def _handle(self, event: Event) -> None:
        self._hand_over_samples()
        if self.recorder:
            self.recorder.keep_event(event)
        self._carry_out(self._engine.handle(event))

    def _hand_over_samples(self) -> None:
        if self._batch:
            samples, self._batch = Samples.join(self._batch), []
            self._handle(samples)

    def _carry_out(self, outputs: Iterable[Output]) -> None:
        for output in outputs:
            if self.recorder:
                self.recorder.keep_decision(output, self.clock.now_ms())
            match output:
                case Send(browser, message) if browser in self.outboxes:
                    self.outboxes[browser].put(message)
                case ProfileChanged(key, profile):
                    self.store.save(key, profile)
                case Forgotten(keys, everything):
                    self.store.delete(keys, everything)
                case ChoicesChanged(choices):
                    self.store.choose(choices)
                case TrialEnded():
                    self.on_trial(output)

    def _note(self, kind: NoteType, body: Model | dict[str, object]) -> None:
        if self.recorder:
            self.recorder.writer.note(self.clock.now_ms(), kind, body)

    def _recording_failed(self, path: Path, problem: str) -> None:
        self.recording_problem = problem
        if self.recorder and self.recorder.path == path:
            self.stop_recording()
        self.config.tell(problem)

    def _announce_status(self) -> None:
        for outbox in self.outboxes.values():
            outbox.put(self.status())

    def _welcome(self) -> Welcome:
        wayland = os.environ.get("XDG_SESSION_TYPE") == "wayland"
        return Welcome(wants_pointer=isinstance(self.config.source, MouseSource), wayland=wayland)

    def _on_samples(self, samples: Samples) -> None:
        self._carry_out(self.readout.gaze_points(float(samples.x[-1]), float(samples.y[-1])))
        self._batch.append(samples)
        if samples.t_ms[-1] - self._batch[0].t_ms[0] >= _BATCH_MS:
            # After the gaze point has gone out.
            asyncio.get_running_loop().call_soon(self._hand_over_samples)

    def _on_status(self, status: SourceStatus) -> None:
        self._announce_status()
        if status.state == "streaming":
            self.config.tell(f"Reading gaze from {self.config.source.device or self.config.source.name}.")
        elif status.message:
            self.config.tell(status.message)
        self._note("source", self.status())

    async def _do_chores(self) -> None:
        while True:
            self.stalls.beat()
            await asyncio.sleep(_CHORES_MS / 1000)
            self._hand_over_samples()
            self.send_news_of_gaze()
            self._carry_out(Send(tab.browser, Capture(tab=tab.tab)) for tab in self.needs_screenshot())
