"""Steers the fake Tobii. Tests load this with `runpy.run_path`."""

import json
import os
from pathlib import Path

import pytest

from gazevote.errors import UserError
from gazevote.tables.write import despite_locks
from gazevote_bridge.sources import SourceOptions, open_source


class FakeTobii:
    """While the test runs, every Python that it starts has the fake in place of the SDK's native part."""

    def __init__(self, folder, monkeypatch):
        self._folder = folder
        self._state = {}
        self.set(plugged_in=["FS-1"], licensed=True, silent=False, crash=False, hangs_in=None)
        self.set(look_at=(0.6, 0.4), eyes=["left", "right"], disparity=0, distance_mm=600, head_right=0)
        self.set(offset_deg=0, uncalibrated_deg=0, noise_deg=0, latency_ms=0, calibrating_elsewhere=False)
        self.set(miscalibrates_deg=0, calibrates_at_hz=None)
        monkeypatch.setenv("FAKE_TOBII", str(folder))
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)

    def source(self, **options):
        try:
            return open_source("tobii", SourceOptions(**options))
        except UserError as error:
            if "needs Python 3.10" in str(error) and not os.environ.get("CI"):
                pytest.skip(str(error))
            raise

    def set(self, **changes):
        self._state |= changes
        (self._folder / "next.json").write_text(json.dumps(self._state))
        # Windows replaces no file while the fake reads it.
        despite_locks(lambda: (self._folder / "next.json").replace(self._folder / "state.json"))

    def calls(self, name):
        """The arguments of each call that reached the device."""
        return [arguments for _, called, *arguments in self._log() if called == name]

    def process_ids(self):
        return list(dict.fromkeys(process_id for process_id, *_ in self._log()))

    def _log(self):
        log = self._folder / "calls.jsonl"
        return [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []
