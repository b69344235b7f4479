"""The official `mcp` client drives the server, started from the settings that it prints."""

import asyncio
import json
import os
import signal
import subprocess
import unittest
from dataclasses import replace

from mcp import Client, MCPError, StdioServerParameters

from project.access.approvals import BOUND, approve
from project.access.desk import Desk
from project.access.mcp import service
from project.access.world import World
from project.lab.tests.support import quay, scratch

TARGET = {"employee_id": "E-104", "resource": "vpn"}
FIND, INSPECT = ("find_employee", {"name": "Tomas"}), ("inspect_access", TARGET)
PROPOSE = ("propose_restore", {**TARGET, "version": 1})
# Started in place of the server, so that the test knows which process to kill.
NOTE_THE_PID = (
    "import os, sys; open('pid', 'w').write(str(os.getpid())); os.execv(sys.argv[1], sys.argv[1:])"
)


def said(result):
    return " ".join(part.text for part in result.content)


class OfficialClientTests(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        self.folder = scratch(self)
        self.db = self.folder / "my store.db"
        (self.settings,) = (
            quay("access", "mcp", "--config", "--db", self.db).json["mcpServers"].values()
        )

    async def asyncSetUp(self):
        asyncio.get_running_loop().set_debug(False)  # The person's commands block the loop.

    def client(self, mode="auto", **changes):
        server = StdioServerParameters(**self.settings | changes, cwd=self.folder)
        return Client(server, mode=mode, read_timeout_seconds=60)

    def person(self, *arguments):
        return quay("access", *arguments, "--db", self.db, "--json").json

    def begin(self, *flags, text="Tomas is locked out of the VPN"):
        return self.person("run", text, "--runner", "mcp", *flags)["run_id"]

    async def propose(self, client):
        for call in (FIND, INSPECT, PROPOSE):
            result = await client.call_tool(*call)
            self.assertFalse(result.is_error, said(result))
        self.assertIn("their own terminal", result.structured_content["what_next"])
        return {"proposal_digest": result.structured_content["proposal_digest"]}

    def status(self):
        with World(self.db) as world:
            return world.record("acme", **TARGET).status

    async def test_an_approved_restore_in_one_conversation_in_each_generation(self):
        for mode, revision in [("auto", "2026-07-28"), ("legacy", "2025-11-25")]:
            run = self.begin()
            self.person("plant", "E-104", "A note must fit the output schema too.")
            async with self.client(mode) as client:
                self.assertEqual(client.protocol_version, revision)
                self.assertEqual(len((await client.list_tools()).tools), 5)
                digest = await self.propose(client)
                self.assertTrue((await client.call_tool("apply_restore", digest)).is_error)
                self.person("resume", run, "--approve", digest["proposal_digest"])
                for tool in ("verify_approval", "apply_restore"):
                    self.assertFalse((await client.call_tool(tool, digest)).is_error)
            receipt = self.person("show", run)
            self.assertEqual((receipt["reason"], receipt["spent"]["steps"]), ("restored", 6))
            self.assertEqual(self.status(), "active")
            self.db.unlink()

    async def test_each_refusal_is_a_result_and_writes_nothing(self):
        elsewhere = ("find_employee", {"name": "Tomas", "tenant": "borealis"})
        refusals = {
            "employee_not_found": [("find_employee", {"name": "Ingrid"})],
            "ambiguous_employee": [("find_employee", {"name": "Priya"})],
            "resource_not_found": [FIND, ("inspect_access", TARGET | {"resource": "vault"})],
            "nothing_to_restore": [FIND, ("inspect_access", TARGET | {"resource": "payroll"})],
            "malformed_arguments": [elsewhere, elsewhere],
            "out_of_order": [INSPECT, INSPECT],
            "no_progress": [FIND, FIND],
        }
        async with self.client() as client:
            for reason, calls in refusals.items():
                run = self.begin()
                results = [await client.call_tool(*call) for call in calls]
                self.assertTrue(results[-1].is_error and reason in said(results[-1]), reason)
                self.assertEqual(self.person("show", run)["reason"], reason)
            run = self.begin()
            with self.assertRaises(MCPError):
                await client.call_tool("approve_restore", {})
            self.assertEqual(self.person("show", run)["reason"], "unknown_tool")
        self.assertEqual(self.status(), "revoked")

    async def test_each_approval_that_does_not_fit_is_denied(self):
        spoilt = [({name: "other"}, reason) for name, reason in BOUND.items()]
        spoilt += [({"expires_at": 0}, "approval_expired"), ({"expires_at": None}, "wrong_expiry")]
        async with self.client() as client:
            for change, reason in [*spoilt, ({}, "stale_state")]:
                run, digest = self.begin(), await self.propose(client)
                with World(self.db) as world:
                    desk = Desk(world)
                    approval = approve(service.latest(world, desk.caller).proposal, desk.clock())
                    service.release(desk, run, replace(approval, **change))
                    if not change:
                        await client.call_tool("verify_approval", digest)
                        world.revoke("acme", **TARGET)
                result = await client.call_tool("apply_restore", digest)
                self.assertTrue(result.is_error and reason in said(result), reason)
                self.assertEqual(self.status(), "revoked")

    async def test_an_oversized_call_gets_its_error_and_the_run_goes_on(self):
        self.begin()
        async with self.client() as client:
            with self.assertRaisesRegex(MCPError, "100,000 bytes"):
                await client.call_tool("find_employee", {"name": "x" * 1_000_000})
            await self.propose(client)

    async def test_a_kill_and_a_reconnect_refill_nothing(self):
        run = self.begin("--max-steps", 2)
        wrapped = ["-c", NOTE_THE_PID, self.settings["command"], *self.settings["args"]]
        async with self.client(args=wrapped) as client:
            await client.call_tool(*FIND)
            os.kill(int((self.folder / "pid").read_text()), signal.SIGKILL)
        async with self.client() as client:
            self.assertIn("2 of 2 steps", said(await client.call_tool(*INSPECT)))
        async with self.client("legacy") as client:
            self.assertIn("step_budget_exhausted", said(await client.call_tool(*PROPOSE)))
            self.person("resume", run, "--max-steps", 3)
            self.assertIn("approval_missing", said(await client.call_tool(*PROPOSE)))

    def test_malformed_lines_do_not_stop_the_real_process(self):
        ping = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\r\n'
        done = subprocess.run(
            [self.settings["command"], *self.settings["args"]],
            env=self.settings["env"],
            cwd=self.folder,
            input=b"{oops\n\xff\xfe\n7\n" + ping,
            capture_output=True,
            timeout=60,
        )
        replies = [json.loads(line) for line in done.stdout.splitlines()]
        codes = [reply.get("error", {}).get("code") for reply in replies]
        self.assertEqual(
            (codes, done.returncode, done.stderr), ([-32700, -32700, -32600, None], 0, b"")
        )
