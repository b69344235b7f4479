"""A test double: a payments API that honours idempotency keys, and a scripted model."""

import json
import sys
from http.server import BaseHTTPRequestHandler
from secrets import token_hex
from socketserver import ThreadingTCPServer
from typing import Any

Json = dict[str, Any]
REFUNDS: dict[str, Json] = {}  # by key


def refund(body: Json, key: str | None) -> Json:
    return REFUNDS.setdefault(key or token_hex(), {"id": f"re_{token_hex(4)}", **body})


def complete(messages: list[Json]) -> Json:
    """Ask for one refund, and then say that it is done. A real SDK can read this reply."""
    message: Json = {"role": "assistant", "content": "Refunded."}
    if messages[-1]["role"] != "tool":
        arguments = json.dumps({"ticket": messages[-1]["content"], "amount": 1250})
        function = {"name": "refund", "arguments": arguments}
        call = {"id": f"call_{token_hex(8)}", "type": "function", "function": function}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
    reason = "tool_calls" if "tool_calls" in message else "stop"
    return {
        "id": f"chatcmpl-{token_hex(8)}",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.reply({"data": list(REFUNDS.values())})

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/v1/refunds":
            self.reply(refund(body, self.headers["Idempotency-Key"]))
        else:
            self.reply(complete(body["messages"]))

    def reply(self, value: Json) -> None:
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingTCPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
