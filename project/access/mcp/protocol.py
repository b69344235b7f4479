"""MCP over stdio: JSON-RPC, one message a line. It knows no rule of the help desk."""

import json
from functools import partial
from typing import IO

from project import __version__
from project.access.contracts import TOOLS
from project.access.mcp.service import INSTRUCTIONS, DeskService
from project.access.receipts import Json
from project.support.textfiles import parse_data

WITH_HANDSHAKE = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
WITHOUT_HANDSHAKE = ["2026-07-28"]  # Each request names its own revision.
META = "io.modelcontextprotocol/"
CAPABILITIES = META + "clientCapabilities"
SERVER = {"name": "north-quay-access", "version": __version__}
MAX_ARGUMENTS, MAX_LINE = 100_000, 10_000_000  # bytes
NOT_JSON, BAD_REQUEST, NO_METHOD, BAD_PARAMS, NO_REVISION = -32700, -32600, -32601, -32602, -32022


class ProtocolError(Exception):
    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        self.error = {"code": code, "message": message} | ({"data": data} if data else {})


def serve(service: DeskService, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
    """Answer one line at a time, until the client closes its end."""
    while line := incoming.readline(MAX_LINE + 1):
        reply: object = None
        if len(line) > MAX_LINE:
            while line and not line.endswith(b"\n"):
                line = incoming.readline(MAX_LINE)
            reply = _failure(None, ProtocolError(BAD_REQUEST, f"a line may be {MAX_LINE:,} bytes"))
        elif line.strip():
            reply = _answer_line(service, line)
        if reply:
            outgoing.write(json.dumps(reply).encode() + b"\n")
            outgoing.flush()


def _answer_line(service: DeskService, line: bytes) -> Json | list[Json] | None:
    strictly = partial(json.loads, parse_constant=int)  # int refuses NaN and Infinity
    try:
        message = parse_data(strictly, line.decode("utf-8-sig"))
    except ValueError as error:
        return _failure(None, ProtocolError(NOT_JSON, f"the line cannot be read: {error}"))
    if isinstance(message, list) and message:  # One revision allows a batch.
        return [reply for part in message if (reply := _answer(service, part))]
    return _answer(service, message)


def _answer(service: DeskService, message: object) -> Json | None:
    if not isinstance(message, dict):
        return _failure(None, ProtocolError(BAD_REQUEST, "a message is a JSON object"))
    if "id" not in message or ("method" not in message and {"result", "error"} & message.keys()):
        return None  # A notification or a reply is never answered, and never acted on.
    key = message["id"] if type(message["id"]) in (str, int) else None
    method, params = message.get("method"), message.get("params")
    try:
        if key is None or message.get("jsonrpc") != "2.0" or not isinstance(method, str):
            raise ProtocolError(BAD_REQUEST, 'a request needs jsonrpc "2.0", an id and a method')
        if not isinstance(params, dict | None):
            raise ProtocolError(BAD_PARAMS, "params must be an object")
        result = _in_its_revision(service, method, params or {})
        return {"jsonrpc": "2.0", "id": key, "result": result}
    except ProtocolError as error:
        return _failure(key, error)


def _in_its_revision(service: DeskService, method: str, params: Json) -> Json:
    meta = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
    revision = meta.get(META + "protocolVersion")
    if revision not in [None, *WITH_HANDSHAKE, *WITHOUT_HANDSHAKE]:
        data = {"supported": WITH_HANDSHAKE + WITHOUT_HANDSHAKE, "requested": revision}
        raise ProtocolError(NO_REVISION, "unsupported protocol version", data)
    if revision in WITHOUT_HANDSHAKE and not isinstance(meta.get(CAPABILITIES), dict):
        raise ProtocolError(BAD_PARAMS, f"params._meta needs the object {CAPABILITIES}")
    result = _result(service, method, params)
    if revision in WITHOUT_HANDSHAKE or method == "server/discover":
        result |= {"resultType": "complete", "_meta": {META + "serverInfo": SERVER}}
        if method in ("server/discover", "tools/list"):
            result |= {"ttlMs": 0, "cacheScope": "private"}
    return result


def _result(service: DeskService, method: str, params: Json) -> Json:
    offer = {"capabilities": {"tools": {}}, "instructions": INSTRUCTIONS}
    match method:
        case "initialize":
            wanted = params.get("protocolVersion")
            revision = wanted if wanted in WITH_HANDSHAKE else WITH_HANDSHAKE[-1]
            return {"protocolVersion": revision, "serverInfo": SERVER, **offer}
        case "server/discover":
            return {"supportedVersions": WITH_HANDSHAKE + WITHOUT_HANDSHAKE, **offer}
        case "ping":
            return {}
        case "tools/list":
            return {"tools": service.tools()}
        case "tools/call":
            name, arguments = params.get("name"), params.get("arguments")
            if not isinstance(name, str) or not isinstance(arguments, dict | None):
                raise ProtocolError(BAD_PARAMS, "a call needs a name, and an object of arguments")
            if len(json.dumps(arguments)) > MAX_ARGUMENTS:
                raise ProtocolError(BAD_PARAMS, f"the arguments may be {MAX_ARGUMENTS:,} bytes")
            result = service.call(name, arguments or {})  # Even an unknown tool is a step.
            if name not in TOOLS:
                said = " ".join(part["text"] for part in result["content"])
                raise ProtocolError(BAD_PARAMS, f"Unknown tool. {said}")
            return result
    raise ProtocolError(NO_METHOD, f"there is no method {method[:60]!r}")


def _failure(key: object, error: ProtocolError) -> Json:
    """MCP allows no null id, so an id that could not be read is left out."""
    return {"jsonrpc": "2.0", "error": error.error} | ({} if key is None else {"id": key})
