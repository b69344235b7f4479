"""The frameworks' test double: a fictional payments API, and a scripted model.

The payments API honours idempotency keys. The model speaks OpenAI's Responses API. It asks for one
refund, unless the conversation already holds a tool's result.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler
from secrets import token_hex
from socketserver import ThreadingTCPServer
from typing import Any

Json = dict[str, Any]
REFUNDS: dict[str, Json] = {}  # by key


def refund(body: Json, key: str) -> Json:
    return REFUNDS.setdefault(key, {"id": f"re_{token_hex(4)}", **body})


def respond(conversation: list[Json]) -> Json:
    if any(item.get("type") == "function_call_output" for item in conversation):
        text = {"type": "output_text", "text": "That is already refunded.", "annotations": []}
        item = {"type": "message", "role": "assistant", "content": [text]}
    else:
        call_id = f"call_{token_hex(8)}"  # new each time, as a real model's is
        arguments = json.dumps({"amount": 1250})
        item = {
            "type": "function_call",
            "call_id": call_id,
            "name": "refund",
            "arguments": arguments,
        }
    return {
        "id": f"resp_{token_hex(8)}",
        "object": "response",
        "created_at": 0,
        "model": "scripted",
        "status": "completed",
        "output": [{"id": f"item_{token_hex(8)}", "status": "completed", **item}],
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.reply(list(REFUNDS.values()))

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/v1/refunds":
            self.reply(refund(body, self.headers["Idempotency-Key"] or token_hex()))
        else:
            self.reply(respond(body["input"]))

    def reply(self, value: object) -> None:
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingTCPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
