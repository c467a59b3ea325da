"""What a source of gaze is."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import ClassVar, Literal

from gazevote_bridge.samples import Samples


@dataclass(frozen=True)
class SourceStatus:
    state: Literal["connecting", "streaming", "fault"]
    message: str = ""
    """For a fault: one line with the cause and the remedy."""


class Source(ABC):
    name: ClassVar[str]
    real_gaze: ClassVar[bool] = True
    """Mouse, simulated and replayed gaze are kept out of a tracker's profile."""
    own_clock: ClassVar[bool] = True
    """False if the samples' times are already on the bridge's clock."""

    @abstractmethod
    def samples(self) -> AsyncIterator[Samples]:
        """Connects, and yields gaze as it comes. Raises `UserError` when the device fails."""
