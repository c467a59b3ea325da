"""One websocket client."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import inf
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from gazevote.errors import notes
from gazevote_bridge.gaze.clock import Alignment
from gazevote_bridge.protocol.messages import (
    MAX_MESSAGE_BYTES,
    MAX_MESSAGES_PER_SECOND,
    VERSION,
    Envelope,
    Hello,
    Ping,
    Pointer,
    Pong,
    Refusal,
    Screenshot,
    Timed,
)
from gazevote_bridge.server.bridge import Bridge
from gazevote_bridge.server.outbox import Outbox

_POLICY_VIOLATION = 1008
_OLDEST_MS = 365 * 24 * 3_600_000
_MAX_BYTES_PER_SECOND = 8 * MAX_MESSAGE_BYTES


class Refused(Exception):
    """Ends the connection."""


def first_fault(faults: Sequence[Mapping[str, Any]]) -> str:
    fault = faults[0]
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")[:200]


class Connection:
    def __init__(self, bridge: Bridge, socket: WebSocket) -> None:
        self._bridge = bridge
        self._socket = socket
        self._outbox = Outbox()
        self._browser: str | None = None
        self._alignment = Alignment()
        self._sent_ms = -inf
        self._second, self._messages, self._bytes = 0, 0, 0

    async def run(self) -> None:
        await self._socket.accept()
        writer = asyncio.create_task(self._write())
        try:
            while (frame := await self._socket.receive())["type"] == "websocket.receive":
                self._receive(frame.get("text") or frame.get("bytes") or "")
                # Other clients get their turn even if this one never pauses.
                await asyncio.sleep(0)
        except Refused as reason:
            with suppress(RuntimeError, WebSocketDisconnect):
                await self._socket.close(_POLICY_VIOLATION, str(reason))
        finally:
            writer.cancel()
            if self._browser:
                self._bridge.disconnect(self._browser, self._outbox)

    def _receive(self, text: str | bytes) -> None:
        bridge = self._bridge
        arrived_ms = time.perf_counter() * 1000
        self._check_rate(len(text))
        try:
            envelope = Envelope.model_validate_json(text)
        except ValidationError as error:
            self._outbox.put(Refusal(message=first_fault(error.errors(include_input=False))))
            return
        message = envelope.message
        if isinstance(message, Timed) and abs(envelope.sent_ms - message.t_ms) > _OLDEST_MS:
            self._outbox.put(Refusal(message="t_ms is over a year from sent_ms. Give both on one clock."))
            return
        # Messages keep their order, so one that is dated earlier shows at once that its clock was set back.
        delay_ms = 0 if envelope.sent_ms < self._sent_ms else bridge.stalls.longest_delay_ms()
        offset_ms, self._sent_ms = (
            self._alignment.offset_ms(envelope.sent_ms, arrived_ms, delay_ms),
            envelope.sent_ms,
        )
        if isinstance(message, Hello):
            self._greet(message)
        elif not self._browser:
            raise Refused("Send hello first.")
        elif isinstance(message, Ping):
            self._outbox.put(Pong(id=message.id))
        elif isinstance(message, Pointer):
            bridge.point(self._browser, message)
        else:
            happened_ms = min(message.t_ms, envelope.sent_ms) + offset_ms
            message.t_ms = bridge.clock.when(time.perf_counter() * 1000 - happened_ms)
            if not isinstance(message, Screenshot):
                bridge.report(self._browser, message)
            elif bridge.recorder:
                bridge.recorder.keep_screenshot(bridge.readout, self._browser, message)

    def _greet(self, hello: Hello) -> None:
        if hello.version != VERSION:
            reason = f"The bridge speaks protocol {VERSION}. Load the extension that came with it."
            notes.warning("An extension was refused. %s", reason)
            raise Refused(reason)
        if self._browser:
            raise Refused("Send hello once.")
        self._browser = hello.browser
        self._bridge.connect(hello.browser, self._outbox)

    def _check_rate(self, size: int) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._messages, self._bytes = second, 0, 0
        self._messages += 1
        self._bytes += size
        if self._messages > MAX_MESSAGES_PER_SECOND or self._bytes > _MAX_BYTES_PER_SECOND:
            raise Refused(
                f"Over {MAX_MESSAGES_PER_SECOND} messages or {_MAX_BYTES_PER_SECOND >> 20} MiB a second."
            )

    async def _write(self) -> None:
        with suppress(RuntimeError, WebSocketDisconnect):
            while True:
                await self._socket.send_text((await self._outbox.get()).model_dump_json())
