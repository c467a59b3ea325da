"""Constants that the command line needs too. Light, since `--help` imports it."""

from pathlib import Path

_PACKAGED = Path(__file__).parent / "extension"
EXTENSION = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "extension"
DEFAULT_PORT = 47615
MAX_NAME_LENGTH = 80
