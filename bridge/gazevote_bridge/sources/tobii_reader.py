# /// script
# requires-python = "==3.10.*"
# dependencies = ["tobii-research==2.1.0"]
# ///
"""Reads a Tobii tracker. The SDK exists for Python 3.10 only, so this is a process of its own.

It writes one JSON object a line, with one of the keys `device`, `gaze`, `head`, `reply` and `fault`. It
reads calibration commands the same way, and ends at a fault or when its input closes.
"""

import json
import math
import os
import queue
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import tobii_research as sdk

Message = dict[str, Any]

EYES = ("left", "right")
LOST = (math.nan, math.nan)
HEAD_EVERY_S = 0.05
UNPLUGGED = "The Tobii tracker was unplugged or lost power. Plug it in again, and gaze will be back."

# Callbacks run on the SDK's threads under its lock, so they only put things here.
gaze_queue: queue.SimpleQueue[Message] = queue.SimpleQueue()
commands: queue.SimpleQueue[Message | None] = queue.SimpleQueue()


class Fault(Exception):
    """One line with the cause and the remedy."""


def find_tracker(wanted: str | None) -> Any:
    if wanted and "://" in wanted:
        return sdk.EyeTracker(wanted)
    found = sdk.find_all_eyetrackers()
    if not found:
        raise Fault(
            "No Tobii tracker was found. Plug it in, and check that Tobii Pro Eye Tracker Manager shows it."
        )
    chosen = [each for each in found if wanted in (None, each.serial_number, each.device_name, each.model)]
    if len(chosen) != 1:
        cause = "There are several Tobii trackers" if chosen else f"No Tobii tracker is called {wanted}"
        names = ", ".join(f"{each.serial_number} ({each.model})" for each in found)
        raise Fault(f"{cause}. Choose with --tracker: {names}.")
    return chosen[0]


def set_rate(tracker: Any, rate_hz: float) -> None:
    rates = tracker.get_all_gaze_output_frequencies()
    if rate_hz not in rates:
        offered = ", ".join(f"{rate:g}" for rate in sorted(rates))
        raise Fault(f"The {tracker.model} can't run at {rate_hz:g} Hz. Choose with --rate: {offered}.")
    if rate_hz != tracker.get_gaze_output_frequency():
        tracker.set_gaze_output_frequency(rate_hz)


def per_eye(data: Message, key: str, flag: str) -> list[Any]:
    """The left and the right eye's coordinates, each `None` unless it is flagged valid and is finite."""
    pairs = ((data[f"{eye}_{key}"], data[f"{eye}_{flag}"]) for eye in EYES)
    return [value if valid and math.isfinite(sum(value)) else None for value, valid in pairs]


class Reader:
    def __init__(self, tracker: Any, batch_s: float) -> None:
        self.tracker = tracker
        # On Windows this Python sleeps 16 ms at the least, so slow trackers are spared the sleep.
        self.batch_s = batch_s if tracker.get_gaze_output_frequency() * batch_s > 1 else 0
        self.guide: Message | None = None
        self.calibration: Any = None
        self.read_sdk_clock()
        area = tracker.get_display_area()
        self.display_centre = [(a + b) / 2 for a, b in zip(area.top_left, area.bottom_right, strict=True)]
        send({"device": f"{tracker.model} {tracker.serial_number}", "display_mm": [area.width, area.height]})

    def read_sdk_clock(self) -> None:
        self.sdk_ahead_ms: float = sdk.get_system_time_stamp() / 1000 - time.perf_counter() * 1000

    def subscribe(self) -> None:
        def on_guide(data: Message) -> None:
            self.guide = data

        self.tracker.subscribe_to(sdk.EYETRACKER_NOTIFICATION_CONNECTION_LOST, on_lost, as_dictionary=True)
        self.tracker.subscribe_to(sdk.EYETRACKER_GAZE_DATA, gaze_queue.put, as_dictionary=True)
        with suppress(sdk.EyeTrackerFeatureNotSupportedError):
            self.tracker.subscribe_to(sdk.EYETRACKER_USER_POSITION_GUIDE, on_guide, as_dictionary=True)

    def write_gaze(self) -> None:
        head_sent_s = 0.0
        while True:
            batch = [gaze_queue.get()]
            while not gaze_queue.empty():
                batch.append(gaze_queue.get())
            now_s = time.perf_counter()
            rows = []
            for data in batch:
                left, right = per_eye(data, "gaze_point_on_display_area", "gaze_point_validity")
                rows.append([data["system_time_stamp"] / 1000, *(left or LOST), *(right or LOST)])
            send({"gaze": rows, "age_ms": now_s * 1000 + self.sdk_ahead_ms - rows[-1][0]})
            if now_s - head_sent_s > HEAD_EVERY_S:
                head_sent_s = now_s
                send({"head": self.head(batch[-1])})
            time.sleep(self.batch_s)

    def head(self, gaze: Message) -> Message:
        origins = per_eye(gaze, "gaze_origin_in_user_coordinate_system", "gaze_origin_validity")
        distances = [math.dist(origin, self.display_centre) for origin in origins if origin]
        places = per_eye(self.guide, "user_position", "user_position_validity") if self.guide else [None] * 2
        # The guide's x grows to the person's left.
        left, right = (place and (1 - place[0], place[1]) for place in places)
        distance_mm = sum(distances) / len(distances) if distances else None
        return {"left_eye": left, "right_eye": right, "distance_mm": distance_mm}

    def obey(self, do: str, points: list[list[float]]) -> bool:
        if do in ("enter", "leave"):
            self.leave_calibration()
            if do == "enter":
                calibration = sdk.ScreenBasedCalibration(self.tracker)
                calibration.enter_calibration_mode()
                self.calibration = calibration
            return True
        if self.calibration is None:
            raise Fault("it was reconnected meanwhile")
        if do == "discard":
            for point in points:
                with suppress(sdk.EyeTrackerOperationFailedError):  # A missed point has nothing to discard.
                    self.calibration.discard_data(*point)
            return True
        if do == "collect":
            return bool(self.calibration.collect_data(*points[0]) == sdk.CALIBRATION_STATUS_SUCCESS)
        return bool(self.calibration.compute_and_apply().status != sdk.CALIBRATION_STATUS_FAILURE)

    def leave_calibration(self) -> None:
        calibration, self.calibration = self.calibration, None
        if calibration:
            calibration.leave_calibration_mode()

    def serve(self) -> None:
        while True:
            try:
                command = commands.get(timeout=1)
            except queue.Empty:
                self.read_sdk_clock()
                continue
            if command is None:
                return
            if command["do"] == "lost":
                raise Fault(UNPLUGGED)
            try:
                send({"reply": command["id"], "ok": self.obey(command["do"], command["points"])})
            except Exception as error:  # The SDK's errors have no common base.
                send({"reply": command["id"], "error": str(error)})


_sending = threading.Lock()


def send(message: Message) -> None:
    with _sending, suppress(OSError):
        sys.stdout.write(json.dumps(message) + "\n")
        sys.stdout.flush()


def on_lost(_: Message) -> None:
    commands.put({"do": "lost"})


def read_commands() -> None:
    for line in sys.stdin:
        commands.put(json.loads(line))
    commands.put(None)
    # The bridge has gone. An SDK that is stuck must not keep this process, and the tracker, for ever.
    time.sleep(1)
    os._exit(1)


def main(tracker_name: str | None, rate_hz: float | None, batch_s: float) -> None:
    # Ctrl-C in the terminal is meant for the bridge, which then closes our input.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=read_commands, daemon=True).start()
    try:
        tracker = find_tracker(tracker_name)
        if rate_hz:
            set_rate(tracker, rate_hz)
        reader = Reader(tracker, batch_s)
        threading.Thread(target=reader.write_gaze, daemon=True).start()
        reader.subscribe()
        reader.serve()
        reader.leave_calibration()
        tracker.unsubscribe_from(sdk.EYETRACKER_GAZE_DATA)
    except Fault as fault:
        send({"fault": str(fault)})
    except sdk.EyeTrackerLicenseError:
        send({"fault": "This Tobii tracker has no licence for research use. Ask Tobii for a licence key."})
    except Exception as error:
        send({"fault": f"The Tobii tracker failed: {error}. Check it in Tobii Pro Eye Tracker Manager."})


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
