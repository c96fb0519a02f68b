"""The loopback server of a run's outside agents: tools over MCP, and the model's proxy.

A token stands for one game. It is the API key, and a part of the address of the tools.
"""

import asyncio
import logging
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import uvicorn
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from sixtries.agents.call import AgentCall
from sixtries.agents.formats import CHAT, FORMATS
from sixtries.agents.formats.protocol import WireFormat
from sixtries.agents.seat import Seat
from sixtries.limits import MAX_NESTING, MAX_REQUEST_BYTES, MAX_TOOL_CALL_BYTES, shallow
from sixtries.models.encoding import encode
from sixtries.models.hosted.answers import document_in
from sixtries.models.protocol import ToolCall
from sixtries.version import __version__

PASSED_HEADERS = ("anthropic-version", "anthropic-beta", "openai-beta")
OVER = "sixtries has ended this game: it is played out, or has met a limit or a failure."
Context = ServerRequestContext[Any, Any]


class AgentServer:
    origin: str  # its address, once it serves

    def __init__(self) -> None:
        self._seats: dict[str, Seat] = {}
        tools = Server[Any](
            "sixtries", version=__version__, on_list_tools=_list_tools, on_call_tool=_call_tool
        )
        self._mcp = StreamableHTTPSessionManager(
            tools, json_response=True, stateless=True, max_request_body_size=MAX_TOOL_CALL_BYTES
        )

    @contextmanager
    def admitting(self, seat: Seat) -> Iterator[str]:
        """Give the seat a token, which is good until the block ends."""
        token = secrets.token_hex(24)
        self._seats[token] = seat
        try:
            yield token
        finally:
            del self._seats[token]

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        logging.getLogger("mcp").addHandler(logging.NullHandler())  # it logs each killed client
        listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        config = uvicorn.Config(
            self,
            interface="asgi3",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            log_config=None,
            log_level="critical",
            timeout_keep_alive=3600,  # or it could close a connection just as an agent uses it
            timeout_graceful_shutdown=1,
        )
        server = _Embedded(config)

        async def serve() -> None:
            async with self._mcp.run():
                await server.serve([listener])

        serving = asyncio.create_task(serve())
        try:
            yield
        finally:
            server.should_exit = True
            await serving

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        first, _, rest = scope["path"].strip("/").partition("/")
        is_mcp, wire = rest == "mcp", FORMATS.get(rest) if first == "v1" else None
        bearer = request.headers.get("authorization", "").partition(" ")[2]
        tokens = [first] if is_mcp else [bearer, request.headers.get("x-api-key", "")]
        seat = next(filter(None, map(self._seats.get, tokens)), None)
        if seat is None:
            refusal = "send the API key that this game's agent was given"
            await _error(wire or CHAT, 401, refusal)(scope, receive, send)
            return
        seat.reached = True
        if is_mcp:
            await self._mcp.handle_request({**scope, "seat": seat}, receive, send)
        elif wire is not None and request.method == "POST":
            with suppress(ClientDisconnect):
                await _call_model(seat, wire, request, send)
        else:
            paths = ", ".join(f"/v1/{path}" for path in FORMATS)
            await _error(CHAT, 404, f"sixtries passes on only POST {paths}")(scope, receive, send)


class _Embedded(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Ctrl-C is for the run."""
        yield


async def _call_model(seat: Seat, wire: WireFormat, request: Request, send: Send) -> None:
    raw = bytearray()
    async for chunk in request.stream():
        raw += chunk
        if len(raw) > MAX_REQUEST_BYTES:
            refusal = _error(wire, 413, f"the request is over {MAX_REQUEST_BYTES >> 20} MB")
            await refusal(request.scope, request.receive, send)
            return
    try:
        body = shallow(document_in(bytes(raw)))
    except ValueError:
        body = None
    if body is None:
        refusal = _error(wire, 400, f"send a JSON object, nested at most {MAX_NESTING} deep")
        await refusal(request.scope, request.receive, send)
        return
    headers = {name: request.headers[name] for name in PASSED_HEADERS if name in request.headers}
    call = AgentCall(wire, bytes(raw), body, headers)
    seat.call_model(call)

    async def notice_hanging_up() -> None:
        await request.receive()
        if not call.released:
            seat.hung_up(call)

    listening, begun = asyncio.create_task(notice_hanging_up()), False
    try:
        async for head, part in call.answer():
            if not begun:
                kind = [(b"content-type", head.content_type.encode())]
                await send({"type": "http.response.start", "status": head.status, "headers": kind})
                begun = True
            await send({"type": "http.response.body", "body": part, "more_body": True})
    finally:
        listening.cancel()
    if begun:
        await send({"type": "http.response.body"})
    else:
        await _error(wire, 403, OVER)(request.scope, request.receive, send)


def _error(wire: WireFormat, status: int, message: str) -> JSONResponse:
    return JSONResponse(wire.write_error(message, "sixtries"), status)


def _seat_of(context: Context) -> Seat:
    request: Any = context.request
    seat: Seat = request.scope["seat"]
    return seat


async def _list_tools(context: Context, _: object) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=each.name, description=each.description, input_schema={**each.parameters}
            )
            for each in _seat_of(context).opening.tools
        ]
    )


async def _call_tool(context: Context, asked: types.CallToolRequestParams) -> types.CallToolResult:
    call = ToolCall(asked.name, encode(asked.arguments or {}).decode())
    use = await _seat_of(context).use_tool(call)
    # A rejected word is a move in the game. As an error it would end some frameworks' loops.
    told = types.TextContent(text=OVER if use is None else use.result)
    return types.CallToolResult(content=[told], is_error=bool(use and use.error))
