import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from gazevote.errors import UserError, notes
from gazevote_bridge.browser.window import to_url
from gazevote_bridge.cli.bridge_options import BridgeOptions
from gazevote_bridge.install import console
from gazevote_bridge.install.paths import data_folder
from gazevote_bridge.server.bridge import BridgeConfig
from gazevote_bridge.server.running import RunningBridge
from gazevote_bridge.sources.mouse import MouseSource


def gazevote(command, *python_options):
    arguments = [sys.executable, *python_options, "-m", "gazevote_bridge", *command.split()]
    return subprocess.run(arguments, capture_output=True, text=True, encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("serve --source webcam", "Choose one of: tobii"),
        ("serve --source mouse --port many", "--port"),
        ("serve --source mouse --filter best", "Choose one of"),
        ("serve --source mouse --set trials=3", "learning_trials"),
        ("serve --source mouse --set learning_trials=0", "greater than or equal to 1"),
        ("serve --source simulated --cares-about price=lots", "costs=2"),
        ("open ftp://flats.example", "http, https or file"),
        ("demo --headless --site cars", "rooms"),
        ("analyse", "Did you mean 'analyze'"),
    ],
)
def test_a_failure_is_one_line(command, cause):
    done = gazevote(command)
    assert done.returncode
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr


def test_a_data_folder_that_cannot_be_made_is_one_line(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("GAZEVOTE_HOME", str(tmp_path / "file" / "home"))
    done = gazevote("serve --source mouse")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)


def test_help_imports_nothing_heavy():
    imported = {
        line.split("|")[-1].strip() for line in gazevote("--help", "-Ximporttime").stderr.splitlines()
    }
    assert "typer" in imported
    assert not imported & {"numpy", "polars", "fastapi", "playwright", "matplotlib"}


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("flats.example/1", "https://flats.example/1"),
        ("localhost:8000", "http://localhost:8000"),
        ("http://flats.example", "http://flats.example"),
    ],
)
def test_an_address_needs_no_scheme(typed, url):
    assert to_url(typed) == url


def test_the_demo_takes_a_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is taken" in gazevote(f"demo --headless --port {port} --out {tmp_path}").stderr


def test_a_second_bridge_on_one_data_folder_is_refused_until_the_first_is_gone():
    serve = [sys.executable, "-m", "gazevote_bridge", "serve", "--source", "mouse", "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        try:
            with pytest.raises(UserError, match="Another gazevote is using"):
                RunningBridge(BridgeConfig(MouseSource(), data_folder()))
        finally:
            first.kill()
    with RunningBridge(BridgeConfig(MouseSource(), data_folder())) as second:
        assert second.is_running


def test_a_console_that_blocks_holds_up_nobody_and_loses_no_line(tmp_path, monkeypatch):
    key_pressed, written = threading.Event(), []
    monkeypatch.setattr("logging.lastResort", None)
    monkeypatch.setattr(notes, "propagate", False)  # Or pytest would take the warning.
    monkeypatch.setattr("typer.echo", lambda line, **_: key_pressed.wait(30) and written.append(line))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    tell = BridgeOptions().config(tmp_path, "mouse").tell
    tell("one")
    notes.warning("two")
    assert not written
    key_pressed.set()
    console.wait_until_told()
    assert written == ["one", "two"]


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without telling it")
def test_ending_the_run_script_ends_the_bridge():
    script = f"""import runpy, sys
runpy.run_path({str(Path(__file__).parents[2] / "run.py")!r})["run"](
    sys.executable, "-m", "gazevote_bridge", "serve", "--source", "mouse", "--port", "0")"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert b"The bridge is at" in parent.stdout.readline()
        (bridge,) = psutil.Process(parent.pid).children()
        parent.terminate()
        parent.wait()
        left_running = bridge.is_running()
        if left_running:
            bridge.kill()
    assert not left_running
