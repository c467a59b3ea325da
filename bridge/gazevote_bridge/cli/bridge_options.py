"""What `serve`, `open`, `demo` and `study` share: their options, and the bridge that those describe."""

import logging
import re
import signal
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gazevote.errors import UserError
from gazevote_bridge.cli import source_options as options
from gazevote_bridge.cli.shared import with_options
from gazevote_bridge.install import console
from gazevote_bridge.protocol.constants import MAX_NAME_LENGTH
from gazevote_bridge.sources import SourceOptions, Viewing, open_source

if TYPE_CHECKING:
    from gazevote_bridge.server.bridge import BridgeConfig
    from gazevote_bridge.sources.base import Source

Port = Annotated[int, typer.Option(min=0, max=65535, help="The bridge's port on 127.0.0.1.")]


@dataclass(frozen=True)
class BridgeOptions:
    source: options.SourceName = ""
    participant: Annotated[
        str | None, typer.Option(help="Whose gaze it is. Default: the last one; in a study, a new one.")
    ] = None
    tracker: options.Tracker = None
    rate_hz: options.RateHz = None
    tobii_python: options.TobiiPython = None
    tobii_licence: options.TobiiLicence = None
    replay_file: options.ReplayFile = None
    lsl_network: options.LslNetwork = False
    cares_about: Annotated[
        list[str] | None,
        typer.Option(
            metavar="AOI[=WEIGHT]",
            help="An interest of the simulated viewer. Repeat it for more.",
            rich_help_panel="Source of gaze",
        ),
    ] = None
    diagonal_inches: options.DiagonalInches = Viewing.diagonal_inches
    distance_mm: options.DistanceMm = Viewing.distance_mm
    filter: Annotated[str | None, typer.Option(help="Fixation filter: adaptive, ivt or dispersion.")] = None
    setting: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A number of live use, such as learning_trials=3."),
    ] = None

    def __post_init__(self) -> None:
        # Being told to end is handled like Ctrl-C, so that trials and recordings are closed.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        logging.lastResort = console.Warnings(logging.WARNING)

    def weights(self) -> dict[str, float]:
        interests = [interest.partition("=") for interest in self.cares_about or ()]
        if not all(re.fullmatch(r"(\d+(\.\d+)?)?", weight) for _, _, weight in interests):
            raise UserError("--cares-about takes an AOI, or an AOI and a number, as in costs=2.")
        return {aoi: float(weight or 1) for aoi, _, weight in interests}

    def config(self, home: Path, default_source: str) -> "BridgeConfig":
        from gazevote_bridge.engine.settings import Settings
        from gazevote_bridge.gaze.clock import Clock
        from gazevote_bridge.gaze.viewer import Viewer
        from gazevote_bridge.server.bridge import BridgeConfig
        from gazevote_bridge.sources.mouse import MouseSource
        from gazevote_bridge.sources.simulated import SimulatedSource

        if self.participant is not None and not 0 < len(self.participant.strip()) <= MAX_NAME_LENGTH:
            raise UserError(f"--participant takes a name of 1 to {MAX_NAME_LENGTH} characters.")
        settings = Settings.parse(
            [*(self.setting or ()), *([f"filter={self.filter}"] if self.filter else [])]
        )
        name = self.source or default_source
        device = SourceOptions(**{field.name: getattr(self, field.name) for field in fields(SourceOptions)})
        source: Source
        if name == "mouse":
            source = MouseSource()
        elif name == "simulated":
            source = SimulatedSource(Viewer(self.weights()))
        else:
            source = open_source(name, device)
        viewing = Viewing(self.diagonal_inches, self.distance_mm)
        return BridgeConfig(source, home, Clock(), self.participant, settings, viewing, console.tell)


def with_bridge_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command all of `BridgeOptions` as options, and passes them to it as `bridge`."""
    return with_options(command, BridgeOptions, "bridge")
