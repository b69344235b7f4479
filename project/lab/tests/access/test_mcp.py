"""The MCP server, a line at a time. tools_mcp.py drives it with the official client."""

import io
import json
import unittest

from project.access.contracts import Caller
from project.access.mcp.protocol import CAPABILITIES, MAX_ARGUMENTS, MAX_LINE, META, serve
from project.access.mcp.service import DeskService
from project.lab.tests.support import quay, scratch
from project.models.schemas import problems

TARGET = {"employee_id": "E-104", "resource": "vpn"}


def request(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


class McpTests(unittest.TestCase):
    def setUp(self):
        self.db = scratch(self) / "access.db"
        self.connect()

    def connect(self):
        self.service = DeskService(
            str(self.db), Caller("acme", "helpdesk"), "quay access {}".format
        )

    def person(self, *arguments):
        return quay("access", *arguments, "--db", self.db, "--json")

    def begin(self, *flags):
        self.assertEqual(
            self.person("run", "Tomas is locked out of the VPN", "--runner", "mcp", *flags).code, 0
        )

    def send(self, *lines):
        out = io.BytesIO()
        serve(self.service, io.BytesIO(b"\n".join(lines)), out)
        return [json.loads(line) for line in out.getvalue().splitlines()]

    def call(self, tool, /, **arguments):
        return self.send(request("tools/call", name=tool, arguments=arguments))[0]["result"]

    def propose(self):
        self.call("find_employee", name="Tomas")
        self.call("inspect_access", **TARGET)
        return self.call("propose_restore", **TARGET, version=1)

    def assert_refused(self, result, words):
        self.assertTrue(result["isError"])
        self.assertIn(words, str(result["content"]))

    def test_only_the_persons_terminal_begins_and_approves(self):
        self.assert_refused(self.call("find_employee", name="Tomas"), "--runner mcp")
        self.assertFalse(self.db.exists())
        self.begin()
        proposed = self.propose()
        digest = proposed["structuredContent"]["proposal_digest"]
        self.assertIn("quay access resume RUN-1", proposed["content"][1]["text"])
        for _ in range(2):
            early = self.call("apply_restore", proposal_digest=digest, approval={"yes": True})
            self.assert_refused(early, "approval_missing")
            self.connect()
        self.person("resume", "RUN-1", "--approve", digest)
        self.assertFalse(self.call("apply_restore", proposal_digest=digest)["isError"])
        receipt = self.person("show", "RUN-1").json
        self.assertEqual((receipt["reason"], receipt["spent"]["steps"]), ("restored", 5))
        self.assertIsNone(receipt["notice"])

    def test_the_structured_result_alone_says_that_the_person_must_act(self):
        self.begin()
        result = self.propose()["structuredContent"]
        self.assertEqual(result["run_status"], "awaiting_approval")
        self.assertIn("quay access resume RUN-1", result["what_next"])
        tools = {
            tool["name"]: tool for tool in self.send(request("tools/list"))[0]["result"]["tools"]
        }
        schema = tools["propose_restore"]["outputSchema"]
        self.assertEqual((problems(schema, result), schema["required"]), ([], list(result)))

    def test_arguments_that_are_too_large_are_refused_by_the_requests_id(self):
        [reply] = self.send(request("tools/call", name="x", arguments={"a": "x" * MAX_ARGUMENTS}))
        self.assertEqual((reply["id"], reply["error"]["code"]), (1, -32602))

    def test_arguments_as_deep_as_a_line_may_be_are_refused_and_stored(self):
        self.begin()
        deep = json.loads("[" * 96 + "]" * 96)
        self.assert_refused(self.call("find_employee", name=deep), "must be of type string")
        self.assertEqual(len(self.person("show", "RUN-1").json["steps"]), 1)

    def test_the_newest_revision_needs_the_clients_capabilities_in_each_request(self):
        revision = {META + "protocolVersion": "2026-07-28"}
        for method in ("server/discover", "tools/list", "tools/call"):
            for capabilities in ({}, {CAPABILITIES: None}):
                [reply] = self.send(request(method, name="x", _meta=revision | capabilities))
                self.assertEqual(reply["error"]["code"], -32602)
                self.assertIn("clientCapabilities", reply["error"]["message"])
        [reply] = self.send(request("tools/list", _meta=revision | {CAPABILITIES: {}}))
        self.assertEqual(reply["result"]["resultType"], "complete")

    def test_reconnecting_refills_nothing(self):
        self.begin("--max-steps", 2)
        for _ in range(2):
            self.assertFalse(self.call("find_employee", name="Tomas")["isError"])
            self.connect()
        self.assert_refused(self.call("inspect_access", **TARGET), "step_budget_exhausted")
        self.person("resume", "RUN-1", "--max-steps", 3)
        self.assertFalse(self.call("inspect_access", **TARGET)["isError"])

    def test_time_between_calls_is_free(self):
        self.begin()
        now = [0]
        self.service.clock = lambda: now[0]
        self.call("find_employee", name="Tomas")
        now[0] += 3600
        self.assertFalse(self.call("inspect_access", **TARGET)["isError"])

    def test_only_the_newest_run_is_served(self):
        self.begin()
        self.begin()
        self.assertIn("RUN-2", str(self.call("find_employee", name="Tomas")))
        self.assertIn("newest", self.person("resume", "RUN-1").err)

    def test_each_bad_line_gets_its_error_and_costs_no_step(self):
        self.begin()
        deep = json.loads("[" * 101 + "]" * 101)
        lines = {
            b"{oops": -32700,
            b'"\xff"': -32700,
            b"[" * 50_000: -32700,
            b'{"jsonrpc": "2.0", "id": NaN, "method": "ping"}': -32700,
            b"[]": -32600,
            b'{"id": 1, "method": "ping"}': -32600,
            b'{"jsonrpc": "2.0", "id": null, "method": "ping"}': -32600,
            b"x" * (2 * MAX_LINE + 5): -32600,
            request("approve"): -32601,
            request("tools/call", name=7): -32602,
            request("tools/call", name="find_employee", arguments=[]): -32602,
            request("tools/call", name="find_employee", arguments={"name": deep}): -32700,
            request("ping", _meta={"io.modelcontextprotocol/protocolVersion": {}}): -32022,
        }
        unanswered = b'{"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "x"}}'
        *errors, last = self.send(*lines, unanswered, b"", request("ping"))
        self.assertEqual([reply["error"]["code"] for reply in errors], list(lines.values()))
        self.assertNotIn(None, [reply.get("id", "left out") for reply in errors])
        self.assertEqual((last["result"], self.person("show", "RUN-1").json["steps"]), ({}, []))

    def test_the_handshake_and_the_hints(self):
        for asked, agreed in [("2024-11-05", "2024-11-05"), ("1999-01-01", "2025-11-25")]:
            (reply,) = self.send(request("initialize", protocolVersion=asked))
            self.assertEqual(reply["result"]["protocolVersion"], agreed)
        tools = self.send(request("tools/list"))[0]["result"]["tools"]
        writers = [tool["name"] for tool in tools if not tool["annotations"]["readOnlyHint"]]
        self.assertEqual((len(tools), writers), (5, ["apply_restore"]))
