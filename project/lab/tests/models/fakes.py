"""Servers on loopback. The three strict ones refuse any history that a hosted API would."""

import copy
import json
import os
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

KEY = "fictional-key-0123456789"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers, body))
        with suppress(OSError):
            self.server.respond(self, body)

    def send(self, status, body, headers=()):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def serve(test, respond, tls=None):
    """Start a server for one test, with a fictional key and no proxy in the environment."""
    environment = {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY, "no_proxy": "*"}
    test.enterContext(mock.patch.dict(os.environ, environment))
    server = test.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.respond, server.seen = respond, []
    server.url = f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.002,), daemon=True).start()
    test.addCleanup(server.shutdown)
    return server


def replies(*bodies):
    """Answer with each body in turn. A tuple is (status, body, headers)."""
    queue = list(bodies)

    def respond(handler, _):
        body = queue.pop(0)
        handler.send(*(body if isinstance(body, tuple) else (200, body)))

    return respond


def anthropic(text="", calls=(), **changes):
    blocks = [{"type": "thinking", "thinking": "hm", "signature": "s1"}]
    blocks += [{"type": "text", "text": text}] if text else []
    blocks += [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in calls]
    usage = {"input_tokens": 6, "cache_read_input_tokens": 4, "output_tokens": 5}
    usage["cache_creation_input_tokens"] = None
    reason = "tool_use" if calls else "end_turn"
    return {"content": blocks, "stop_reason": reason, "usage": usage, **changes}


def responses(text="", calls=(), **changes):
    parts = [{"type": "output_text", "text": text}]
    items = [{"type": "reasoning", "encrypted_content": "e1", "summary": []}]
    items += [{"type": "message", "role": "assistant", "phase": "p", "content": parts}]
    for i, name, arguments in calls:
        call = {"id": "fc_x", "call_id": i, "name": name, "arguments": json.dumps(arguments)}
        items.append({"type": "function_call", **call})
    usage = {"input_tokens": 10, "output_tokens": 5}
    return {"status": "completed", "output": items, "usage": usage, **changes}


def chat(text="", calls=(), finish_reason=None, message=(), **changes):
    turn = {"role": "assistant", "content": text, "reasoning": "hm"}
    for i, name, arguments in calls:
        function = {"name": name, "arguments": json.dumps(arguments)}
        turn.setdefault("tool_calls", []).append(
            {"id": i, "type": "function", "function": function}
        )
    reason = finish_reason or ("tool_calls" if calls else "stop")
    choices = [{"message": {**turn, **dict(message)}, "finish_reason": reason}]
    return {"choices": choices, "usage": {"prompt_tokens": 10, "completion_tokens": 5}, **changes}


def check_anthropic(handler, body, sent):
    assert handler.path == "/v1/messages" and handler.headers["anthropic-version"]
    assert body["max_tokens"] and body["system"] and "temperature" not in body
    assert all(set(t) == {"name", "description", "input_schema"} for t in body.get("tools", []))
    turns = body["messages"]
    assert [turn["role"] for turn in turns] == ["user", "assistant"] * len(sent) + ["user"]
    for reply, mine, answer in zip(sent, turns[1::2], turns[2::2], strict=True):
        assert mine["content"] == reply["content"], "the assistant turn was changed"
        asked = [block["id"] for block in reply["content"] if block["type"] == "tool_use"]
        assert [block["tool_use_id"] for block in answer["content"]] == asked


def check_responses(handler, body, sent):
    assert handler.path == "/v1/responses" and body["instructions"] and body["store"] is False
    assert all("strict" in tool and "parameters" in tool for tool in body.get("tools", []))
    expected = []
    for reply in sent:
        expected += reply["output"] + [i["call_id"] for i in reply["output"] if "call_id" in i]
    got = [i["call_id"] if i["type"] == "function_call_output" else i for i in body["input"][1:]]
    assert got == expected, "the output must be replayed in order, then the results"


def check_chat(handler, body, sent):
    assert handler.path == "/v1/chat/completions" and body["max_completion_tokens"]
    assert all("parameters" in tool["function"] for tool in body.get("tools", []))
    assert [turn["role"] for turn in body["messages"][:2]] == ["system", "user"]
    expected = []
    for reply in sent:
        turn = reply["choices"][0]["message"]
        expected += [turn, *(call["id"] for call in turn["tool_calls"])]
    assert [turn.get("tool_call_id", turn) for turn in body["messages"][2:]] == expected


BUILDERS = {"anthropic": anthropic, "responses": responses, "chat": chat}
CHECKS = {"anthropic": check_anthropic, "responses": check_responses, "chat": check_chat}


def strict(provider, *bodies):
    sent = []

    def respond(handler, body):
        try:
            assert handler.headers["Authorization"] == f"Bearer {KEY}" and body["model"]
            assert body["stream"] is False
            assert "urllib" not in handler.headers["User-Agent"]
            CHECKS[provider](handler, body, sent)
        except (AssertionError, LookupError, ValueError) as error:
            return handler.send(400, {"error": {"message": repr(error)}})
        sent.append(copy.deepcopy(bodies[len(sent)]))
        handler.send(200, sent[-1])

    return respond


def flags(provider, server):
    url = server.url + ("" if provider == "anthropic" else "/v1")
    return ["--provider", provider, "--model", "fake", "--base-url", url]
