"""Checks the whole chain, from the tracker to the extension, and says how to mend each fault."""

import os
import shutil
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from secrets import token_hex
from typing import Any, Literal, NamedTuple

import numpy as np
from playwright.sync_api import sync_playwright

from gazevote.errors import UserError
from gazevote_bridge.browser.launch import has_display, start_browser
from gazevote_bridge.browser.programs import installed_browser
from gazevote_bridge.calibration.validation import WORST_DEG, WORST_LOSS
from gazevote_bridge.gaze.samples import Samples
from gazevote_bridge.install.paths import EXTENSION, data_folder
from gazevote_bridge.server.app import Overview
from gazevote_bridge.server.bridge import BridgeConfig
from gazevote_bridge.server.client import ask_bridge
from gazevote_bridge.server.running import RunningBridge
from gazevote_bridge.sources import Viewing
from gazevote_bridge.sources.mouse import MouseSource
from gazevote_bridge.sources.quality import Quality

LISTEN_S = 2.0
_PATIENCE_S = 40.0
_SLOWEST_HZ = 28.0


class Finding(NamedTuple):
    part: str
    level: Literal["ok", "warning", "fault"]
    text: str


@dataclass(frozen=True)
class Seen:
    """What listening to the source has shown of the seat."""

    viewing: Viewing
    display_mm: tuple[float, float] | None = None


def examine(configure: Callable[[Path], BridgeConfig], viewing: Viewing, port: int) -> Iterator[Finding]:
    """Yields each finding as soon as it is made. A bridge that is running keeps its tracker, and is asked.

    `configure` opens the source for a bridge that stores its data in the given folder.
    """
    yield _check_storage()
    seen = Seen(viewing)
    if overview := _ask_bridge(port):
        yield from _judge_running_bridge(overview, port)
    else:
        yield _check_port(port)
        try:
            with tempfile.TemporaryDirectory() as home:
                findings, seen = _listen(configure(Path(home)))
            yield from findings
        except Exception as error:
            yield _fault("Tracker", error)
    try:
        yield from _check_browser(seen)
    except Exception as error:
        yield _fault("Browser", error)


def judge_signal(quality: Quality) -> Finding:
    figures = f"{quality.rate_hz:.0f} Hz, {quality.lost_share or 0:.0%} lost"
    if quality.precision_deg is not None:
        figures += f", precision {quality.precision_deg:.2f}° RMS"
    if quality.rate_hz < _SLOWEST_HZ:
        return Finding("Signal", "fault", f"{figures}. Fixations need 30 Hz or more: raise the rate.")
    if (quality.lost_share or 0) > WORST_LOSS:
        return Finding(
            "Signal", "warning", f"{figures}. Sit in front of the tracker and look at the display."
        )
    if (quality.precision_deg or 0) > WORST_DEG:
        return Finding("Signal", "warning", f"{figures}. Shut out sunlight and reflections, and calibrate.")
    return Finding("Signal", "ok", f"{figures}.")


def judge_clocks(samples: Samples, age_ms: float | None, wall_step_ms: float) -> Finding:
    """`wall_step_ms` is how far the system's clock, which the browser uses, has moved against ours."""
    if abs(wall_step_ms) > 20:
        return Finding(
            "Clocks",
            "warning",
            f"The system's clock jumped by {wall_step_ms:.0f} ms. Pause time synchronisation.",
        )
    intervals_ms = np.diff(samples.t_ms)
    if len(intervals_ms) and np.median(intervals_ms) < 0.1 * intervals_ms.mean():
        return Finding(
            "Clocks", "fault", "The source's times hardly advance. Give each sample its own, in milliseconds."
        )
    if age_ms is None:
        return Finding("Clocks", "ok", "Aligned by arrival, since the source doesn't say how late it is.")
    return Finding("Clocks", "ok", f"Gaze arrives {age_ms:.0f} ms late, which is allowed for.")


def judge_displays(displays: list[dict[str, Any]], seen: Seen, *, wayland: bool) -> Iterator[Finding]:
    """`displays` are as `chrome.system.display` lists them."""
    sizes = [(display["bounds"]["width"], display["bounds"]["height"]) for display in displays]
    if seen.display_mm:
        shape = seen.display_mm[0] / seen.display_mm[1]
        sizes = [size for size in sizes if abs(size[0] / size[1] / shape - 1) < 0.05]
    if not sizes:
        text = "None has the shape that the tracker expects. Do the display set-up in the tracker's software."
        yield Finding("Display", "fault", text)
        return
    viewing, (width, height) = seen.viewing, sizes[0]
    text = (
        f"{width} × {height}, {viewing.diagonal_inches:.0f} inches at {viewing.distance_mm:.0f} mm: "
        f"{viewing.px_per_degree(width, height):.0f} px a degree."
    )
    hint = "" if seen.display_mm else " If that is not your seat, give --display-inches and --distance-mm."
    yield Finding("Display", "ok", text + hint)
    if len(displays) > 1:
        listed = ", ".join("{width} × {height}".format(**display["bounds"]) for display in displays)
        remedy = "Choose the tracked one in the extension."
        yield Finding("Display", "warning", f"There are several ({listed}). {remedy}")
    if wayland:
        yield Finding(
            "Display", "warning", "Wayland hides where windows are. Use `gazevote open`, or full screen."
        )


def _fault(part: str, error: Exception) -> Finding:
    """A failure that nobody has foreseen is the one that the saved file is most needed for."""
    if isinstance(error, UserError):
        return Finding(part, "fault", str(error))
    cause = f"{type(error).__name__}: {error}".splitlines()[0][:200]
    return Finding(part, "fault", f"The check failed ({cause}). Report that, with the file of --save.")


def _check_storage() -> Finding:
    try:
        folder = data_folder()
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        text = f"Can't write to {error.filename}: {error.strerror}. Set GAZEVOTE_HOME to a folder of yours."
        return Finding("Storage", "fault", text)
    return Finding("Storage", "ok", f"{folder}, {shutil.disk_usage(folder).free / 1e9:.0f} GB free.")


def _ask_bridge(port: int) -> Overview | None:
    try:
        return Overview.model_validate(ask_bridge(port, "status", timeout_s=2))
    except ValueError:
        return None


def _judge_running_bridge(overview: Overview, port: int) -> Iterator[Finding]:
    if overview.browsers:
        yield Finding("Bridge", "ok", f"Running on port {port}, with a browser connected.")
    else:
        remedy = f"Load {EXTENSION} unpacked and pair it (`gazevote pair`), or use `gazevote open URL`."
        yield Finding("Bridge", "warning", f"Running on port {port}, with no browser connected. {remedy}")
    status = overview.status
    if status.state != "streaming":
        yield Finding("Tracker", "fault", status.message or "It is still connecting. Try again in a moment.")
        return
    yield Finding("Tracker", "ok", overview.device or status.source)
    if status.source not in ("mouse", "simulated"):
        yield judge_signal(overview.quality)


def _check_port(port: int) -> Finding:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return Finding("Bridge", "fault", f"Another program has port {port}. Stop it, or use --port.")
    return Finding("Bridge", "ok", f"Not running. Port {port} is free for it.")


def _listen(config: BridgeConfig) -> tuple[list[Finding], Seen]:
    source = config.source
    if not source.own_clock:
        return [Finding("Tracker", "ok", f"The {source.name} source needs none.")], Seen(config.viewing)
    with RunningBridge(replace(config, tell=lambda _: None), secret=token_hex()) as running:
        feed = running.bridge.feed
        _wait_until(lambda: feed.status.state != "connecting", _PATIENCE_S)
        wall_ahead_s = time.time() - time.perf_counter()
        _wait_until(lambda: feed.status.state != "streaming", LISTEN_S)
        wall_step_ms = (time.time() - time.perf_counter() - wall_ahead_s) * 1000
        status, quality, samples, age_ms, viewing = running.call(
            lambda _: (feed.status, feed.quality(), feed.recent(), feed.age_ms(), feed.viewing())
        )
    if status.state != "streaming":
        raise UserError(status.message or source.when_silent)
    tracker = Finding(
        "Tracker", "ok", ", ".join(filter(None, [source.device or source.name, source.versions]))
    )
    findings = [tracker, judge_signal(quality), judge_clocks(samples, age_ms, wall_step_ms)]
    return findings, Seen(viewing, source.display_mm)


def _check_browser(seen: Seen) -> Iterator[Finding]:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        program = installed_browser(playwright)
        if not program:
            raise UserError(
                "None was found. Install Chromium, Chrome or Edge, or let `gazevote demo` get one."
            )
        # Only a browser with a window knows the real displays.
        headless = not has_display()
        with (
            RunningBridge(BridgeConfig(MouseSource(), Path(home))) as running,
            start_browser(playwright, Path(home, "browser"), running.port, headless=headless) as browser,
        ):
            assert browser.context.browser
            yield Finding("Browser", "ok", f"{program}, version {browser.context.browser.version}.")
            if _wait_until(lambda: bool(running.bridge.outboxes), _PATIENCE_S):
                yield Finding("Extension", "ok", f"It loads from {EXTENSION} and reaches a bridge.")
            else:
                remedy = "Let the firewall and the proxy pass connections to 127.0.0.1."
                yield Finding("Extension", "fault", f"It loads, but doesn't reach a bridge. {remedy}")
            displays = browser.worker.evaluate("chrome.system.display.getInfo()")
    if headless:
        yield Finding("Display", "warning", "There is none. To use a tracker, run gazevote on a desktop.")
    else:
        displays.sort(key=lambda display: not display["isPrimary"])
        yield from judge_displays(displays, seen, wayland=os.environ.get("XDG_SESSION_TYPE") == "wayland")


def _wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()
