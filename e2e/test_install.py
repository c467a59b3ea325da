"""Installed outside the checkout, the demo works."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]


@pytest.mark.timeout(600)
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_headless_demo(origin, tmp_path):
    if origin == "wheel":
        subprocess.run([*UV, "build", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    elif not (ROOT / ".git").exists():
        pytest.skip("this copy is no git repository")
    package = next(tmp_path.glob("*.whl")) if origin == "wheel" else f"git+{ROOT.as_uri()}"
    environment = tmp_path / "environment"
    subprocess.run([*UV, "venv", "--python", sys.executable, environment], check=True)
    subprocess.run([*UV, "pip", "install", "--python", environment, package], check=True)

    program = shutil.which("gazevote", path=environment / ("Scripts" if os.name == "nt" else "bin"))
    done = subprocess.run([program, "demo", "--headless"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    highlighted = next(line for line in done.stdout.splitlines() if line.startswith("Highlighted: "))
    assert {"photo", "costs", "commute"} <= set(highlighted.removeprefix("Highlighted: ").split(", "))
    assert (tmp_path / "gazevote-demo.png").read_bytes().startswith(b"\x89PNG")
