"""What a source of gaze is."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from typing import ClassVar, Literal

from gazevote_bridge.samples import Samples


@dataclass(frozen=True)
class SourceStatus:
    state: Literal["connecting", "streaming", "fault"]
    message: str = ""
    """For a fault: one line with the cause and the remedy."""


@dataclass(frozen=True)
class Head:
    """Where the tracker sees the eyes: (x, y) as fractions of its view, as in a mirror."""

    left_eye: tuple[float, float] | None = None
    right_eye: tuple[float, float] | None = None
    distance_mm: float | None = None


class Source(ABC):
    name: ClassVar[str]
    real_gaze: ClassVar[bool] = True
    """Mouse, simulated and replayed gaze are kept out of a tracker's profile."""
    own_clock: ClassVar[bool] = True
    """False if the samples' times are already on the bridge's clock."""

    when_silent: ClassVar[str] = "The tracker sends no gaze. Check that it is switched on and plugged in."
    when_ended: ClassVar[str] = "The source has no more gaze. Start gazevote again."

    # What the device has told of itself, if anything.
    device: str = ""
    display_mm: tuple[float, float] | None = None
    head: Head | None = None

    def connect(self) -> AbstractAsyncContextManager[None]:
        """Holds the device while `samples` is read. Entered again after each fault."""
        return nullcontext()

    @abstractmethod
    def samples(self) -> AsyncIterator[Samples]:
        """Yields gaze as it comes. This and `connect` raise `UserError` when the device fails."""
