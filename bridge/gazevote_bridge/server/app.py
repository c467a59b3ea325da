"""The websocket, and the requests of the extension's pages and of the command line."""

import asyncio
from functools import partial
from typing import Annotated, Literal

from fastapi import Body, Depends, FastAPI, Request, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from gazevote import SCORE_HIGHLIGHT, SCORE_KEEP, VOTE2METRICS, VOTE3STAGES, Rule
from gazevote.errors import UserError
from gazevote_bridge.calibration.routes import calibration_routes
from gazevote_bridge.engine.commands import Command, Recalibrated
from gazevote_bridge.engine.explanation import Explanation
from gazevote_bridge.engine.profiles import Choices
from gazevote_bridge.engine.tracker_state import TrackerState
from gazevote_bridge.install.secret import proof
from gazevote_bridge.protocol.messages import VERSION, Model, Name, Status
from gazevote_bridge.recordings.folder import Entry, RecordingsFolder
from gazevote_bridge.server.bridge import Bridge
from gazevote_bridge.server.connection import Connection, first_fault
from gazevote_bridge.server.guard import Guard
from gazevote_bridge.server.profile_store import Learned
from gazevote_bridge.sources.quality import Quality


class StatusRequest(Model):
    browser: str | None = None
    tab: int | None = None


class Overview(Model):
    version: int = VERSION
    status: Status
    device: str
    quality: Quality
    tracker: TrackerState | None
    browsers: int
    """How many extensions are connected."""
    choices: Choices
    presets: dict[str, dict[str, Rule]] = {
        "paper": {"keep": VOTE2METRICS, "highlight": VOTE3STAGES},
        "graded": {"keep": SCORE_KEEP, "highlight": SCORE_HIGHLIGHT},
    }
    participants: list[str]
    recording: str | None
    recordings: list[str]
    problems: list[str]
    """With the recording, or with the stored profiles."""
    page: Explanation | None


class RecordRequest(Model):
    consent: Literal[True]
    name: str | None = None
    screenshots: bool = False
    participant: Name | None = None
    fresh: bool = False


class DeleteRequest(Model):
    name: str
    unlearn: bool = False


def create_app(bridge: Bridge, port: int, secret: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, port=port, secret=secret)
    on_change = partial(bridge.command, Recalibrated())
    app.include_router(
        calibration_routes(bridge.feed, bridge.display_size, bridge.note_calibration, on_change)
    )
    folder = RecordingsFolder(bridge.config.home)

    @app.exception_handler(UserError)
    async def refuse(_: Request, error: UserError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 409)

    @app.exception_handler(RequestValidationError)
    async def reject(_: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse({"detail": first_fault(error.errors())}, 422)

    @app.websocket("/ws")
    async def connect(socket: WebSocket) -> None:
        await Connection(bridge, socket).run()

    @app.post("/proof")
    async def prove(challenge: Annotated[str, Body(embed=True)]) -> str:
        return proof(secret, port, challenge)

    @app.post("/status")
    async def status(request: StatusRequest | None = None) -> Overview:
        browser, tab = (request.browser, request.tab) if request else (None, None)
        return Overview(
            status=bridge.status(),
            device=bridge.config.source.device,
            quality=bridge.feed.quality(),
            tracker=bridge.readout.tracker_state(browser, tab),
            browsers=len(bridge.outboxes),
            choices=bridge.store.choices,
            participants=bridge.store.participants(),
            recordings=folder.names(),
            recording=bridge.recorder.path.stem if bridge.recorder else None,
            problems=list(filter(None, [bridge.recording_problem, *bridge.store.notices])),
            page=bridge.readout.explanation(browser, tab, bridge.clock.now_ms())
            if browser and tab is not None
            else None,
        )

    async def outside_studies() -> None:
        if bridge.config.is_study:
            raise UserError("A study is running, and sets this itself. Change it in the study file.")

    @app.post("/command", dependencies=[Depends(outside_studies)])
    async def command(command: Annotated[Command, Body()]) -> None:
        bridge.command(command)

    @app.post("/learned")
    async def learned() -> list[Learned]:
        return bridge.store.learned()

    @app.post("/recording/start", dependencies=[Depends(outside_studies)])
    async def start_recording(request: RecordRequest) -> str:
        path = folder.new_path(request.name)
        bridge.start_recording(
            path, screenshots=request.screenshots, participant=request.participant, fresh=request.fresh
        )
        return str(path)

    @app.post("/recording/stop")
    async def stop_recording() -> str:
        if path := bridge.stop_recording():
            return str(path)
        raise UserError(bridge.recording_problem or "Nothing is being recorded.")

    @app.post("/recording/list")
    def list_recordings() -> list[Entry]:
        return folder.entries()

    @app.post("/recording/delete")
    async def delete_recording(request: DeleteRequest) -> int:
        """Returns how many trials the profiles lost."""
        if bridge.recorder and bridge.recorder.path == folder.find(request.name):
            bridge.stop_recording()
        trial_ids = await asyncio.to_thread(folder.trial_ids, request.name) if request.unlearn else {}
        if trial_ids and bridge.recorder:
            raise UserError(f"Stop recording {bridge.recorder.path.stem} first: this changes the profiles.")
        folder.delete(request.name)
        return bridge.unlearn(trial_ids) if trial_ids else 0

    return app
