"""Where the bridge keeps profiles and recordings."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """`GAZEVOTE_HOME`, or the system's place for application data. Only its owner can enter it."""
    folder = Path(os.environ.get("GAZEVOTE_HOME") or platformdirs.user_data_dir("gazevote", appauthor=False))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
