"""A crashtest's file, its names for requests, and its relay, with no process."""

import socket
import threading
import unittest
from email.message import Message
from http.client import HTTPConnection, IncompleteRead
from unittest import mock

from project.lab.crashtest.faults import KINDS, Faults, Place, sample
from project.lab.crashtest.file import fill, read_crashtest
from project.lab.crashtest.hiding import Secrets
from project.lab.crashtest.relay import Relay
from project.lab.crashtest.run import SHAPES
from project.lab.crashtest.summary import differences, summarise
from project.lab.faults.history import Letters
from project.lab.faults.saved import as_text, read_schedule
from project.lab.faults.schedules import Deliver, FaultKind, Point
from project.lab.faults.search import Search
from project.lab.faults.server import Incoming, Server
from project.lab.tests.support import quay, scratch

RUN = 'run = ["agent", "{pay}"]\n'
SERVICE = '[services.pay]\nstart = ["fake", "{port}"]\n'
EFFECT = '[effects]\nrefunds = "{pay}/refunds"\n'
PLACES = [Place(Point("look"), False), Place(Point("pay"), True, True)]


def reading(target, body="", method="POST", **headers):
    message = Message()
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    call = Incoming("pay", None, None, method, target, message, body.encode(), "HTTP/1.1")
    return summarise(call, Secrets())


class FileTests(unittest.TestCase):
    def saved(self, text, encoding="utf-8"):
        path = scratch(self) / "crashtest.toml"
        path.write_text(text, encoding, newline="\r\n")
        return path

    def test_a_wrong_file_is_refused_by_the_name_of_its_key(self):
        shared = '[services.pay]\nreset = ["x"]\nurl = '
        for text, cause in [
            (SERVICE + EFFECT, "run is missing"),
            (RUN + SERVICE, "effects is missing"),
            ('run = "agent 1"\n' + SERVICE + EFFECT, "run must be a list of words"),
            (RUN + SERVICE + "hold = 1\n" + EFFECT, "pay.hold is not a key.*above the first"),
            ("evn = {}\n" + RUN + SERVICE + EFFECT, "evn is not a key here; try env"),
            (RUN + 'env = {A = "{pey}"}\n' + SERVICE + EFFECT, "env.A holds {pey}.*try pay"),
            (RUN + 'env = {A = "{scratch}"}\n' + SERVICE + EFFECT, "env.A holds {scratch}"),
            (RUN + 'skip = ["rain"]\n' + SERVICE + EFFECT, r"skip\[0\] must be one of"),
            (RUN + 'inherit = ["NO_SUCH_NAME"]\n' + SERVICE + EFFECT, "NO_SUCH_NAME.* not set"),
            ("format = 2\n" + RUN + SERVICE + EFFECT, "format must be 1"),
            (RUN + '[services.pay]\nstart = ["fake"]\n' + EFFECT, "pay.start must be told"),
            (RUN + '[services.pay]\nurl = "http://localhost:1"\n' + EFFECT, "url and reset"),
            (RUN + shared + '"https://pay.example"\n' + EFFECT, "pay.url must be .* loopback"),
            (RUN + shared + '"http://127.0.0.1.example"\n' + EFFECT, "pay.url must be"),
            (RUN + SERVICE + '[effects]\na = "http://pay.example/"', "effects.a must be"),
            (RUN + SERVICE + '[effects]\na = "{pay}@pay.example/"', "effects.a must be"),
            (RUN + SERVICE + "[effects]\na = 1", "effects.a must be a table"),
            (RUN + SERVICE + "[effects.a]\nfields = []", "effects.a needs either a url"),
            (RUN + SERVICE + "[effects.a]\nfeilds = []", "feilds is not a key here; try fields"),
            (RUN + shared + '"pay.example:1"\nprotocol = "tcp"\n' + EFFECT, "pay.url .* loopback"),
            (RUN + shared + '"http://localhost:1"\nprotocol = "tcp"\n' + EFFECT, "host and a port"),
            ("run = [", "crashtest.toml: "),
        ]:
            with self.assertRaisesRegex(ValueError, cause):
                read_crashtest(self.saved(text))

    def test_another_encoding_or_letter_case_reads_the_same(self):
        clean = read_crashtest(self.saved(RUN + SERVICE + EFFECT))
        typed = (RUN + SERVICE + EFFECT).replace("run", "Run").replace("services", "SERVICES")
        other = read_crashtest(self.saved(typed, "utf-16"))
        self.assertEqual((other.run, other.services), (clean.run, clean.services))

    def test_only_a_word_in_single_braces_is_filled(self):
        text = '{state} {{state}} ${state} {"a": {"b": 1}} {}'
        self.assertEqual(fill(text, {"state": "{x}"}), '{x} {state} ${state} {"a": {"b": 1}} {}')

    def test_a_key_reaches_the_agent_only_by_name(self):
        with mock.patch.dict("os.environ", ONE_API_KEY="1", TWO_API_KEY="2"):
            text = 'inherit = ["ONE_API_KEY"]\n' + RUN + SERVICE + EFFECT
            test = read_crashtest(self.saved(text))
            given = test.program(test.run, {"pay": "there"}).environment
        self.assertEqual((given["ONE_API_KEY"], "TWO_API_KEY" in given), ("1", False))

    def test_the_example_is_never_written_over_a_persons_file(self):
        folder = scratch(self)
        self.assertEqual(quay("crashtest", "--example", folder).code, 0)
        (folder / "agent.py").write_text("mine")
        self.assertEqual(quay("crashtest", "--example", folder).code, 2)
        self.assertEqual((folder / "agent.py").read_text(), "mine")


class ReadingTests(unittest.TestCase):
    def test_no_id_is_part_of_a_name(self):
        words = {"v1", "refunds", "7", "confirm"}
        for target in ("/v1/refunds/7/confirm", "/v1/refunds/brave-otter/confirm?at=12"):
            self.assertEqual(reading(target).name(words), "pay.POST.refunds.confirm")

    def test_an_mcp_call_is_told_by_its_tool(self):
        call = '{"jsonrpc": "2.0", "id": 3, "method": "%s", "params": {"name": "refund"}}'
        tool, listing = (reading("/mcp", call % method) for method in ("tools/call", "tools/list"))
        self.assertEqual((tool.name({"mcp"}), tool.might_write), ("pay.POST.mcp.refund", True))
        self.assertFalse(listing.might_write)

    def test_what_differed_is_named_and_no_value_is_shown(self):
        form = {"Content_Type": "application/x-www-form-urlencoded"}
        for first, second, said in [
            ({"Idempotency_Key": "a" * 50}, {"Idempotency_Key": "a" * 51}, "key A and .* key B"),
            ({"Idempotency_Key": "a"}, {"Idempotency_Key": "a"}, "Both had key A"),
            ({"Idempotency_Key": "a"}, {}, "key A and the second no key"),
            ({"body": '{"a": {"idempotencyKey": 1}}'}, {"body": "{}"}, "a.idempotencyKey"),
            ({"body": "ref=1&a=2", **form}, {"body": "ref=2&a=2", **form}, "no key.*body's ref.$"),
            ({"Authorization": "aaaa"}, {"Authorization": "b"}, "in the header authorization.$"),
        ]:
            text = differences(reading("/", **first), reading("/", **second), Letters())
            self.assertRegex(text, said)
            self.assertNotIn("aaaa", text)

    def test_paths_that_differ_only_in_a_hidden_part_are_said_to_differ(self):
        first, second = reading("/orders/9f3c51be77d2"), reading("/orders/07aa41c9e3b5")
        self.assertEqual(first.in_words(), "POST /orders/*")
        self.assertRegex(differences(first, second, Letters()), "They differed in the path.$")

    def test_a_secret_is_hidden_in_what_a_program_prints(self):
        secrets = Secrets()
        secrets.learn([("Authorization", "Bearer sk-12345"), ("Idempotency-Key", "ticket-1")])
        self.assertEqual(secrets.hide("sk-12345 for ticket-1"), "[hidden] for ticket-1")

    def test_any_header_may_hold_a_secret_but_a_path_keeps_its_words(self):
        secrets = Secrets()
        secrets.learn([("X-Hub-Signature", "v1=fictional"), ("Content-Type", "text/plain")])
        secrets.learn_settings([("STATE_DIR", "somewhere"), ("PAY_TOKEN", "unspoken")])
        self.assertEqual(secrets.hide("fictional text/plain"), "[hidden] text/plain")
        self.assertEqual(secrets.hide("somewhere unspoken"), "somewhere [hidden]")
        self.assertEqual(secrets.hide_in_a_path("/fictional/unspoken"), "/fictional/[hidden]")

    def test_a_token_in_a_path_is_in_no_name_and_no_output(self):
        for token in ("bot81:AAFx9q2Lr", "xQzRtWpLmNbVcXaS", "s3cr3t-t0k3n", "sk_test_fictional"):
            secrets = Secrets()
            path = secrets.hide_in_a_path(f"/v1/{token}/TICKET-12/sendMessage")
            self.assertEqual(path, "/v1/*/TICKET-12/sendMessage")
            self.assertEqual(reading(path).name(path.split("/")), "pay.POST.sendMessage")
            self.assertEqual(secrets.hide(f"sent with {token}"), "sent with [hidden]")

    def test_a_password_in_an_address_is_hidden_wherever_it_appears(self):
        secrets = Secrets()
        secrets.learn_settings([("DATABASE_URL", "postgresql://app:open%20sesame@db/shop")])
        for text, shown in [
            ("wrong: open sesame", "wrong: [hidden]"),
            ("redis://:pw@cache/0", "redis://:[hidden]@cache/0"),
            ("host=db password='a b'", "host=db password=[hidden]"),
            ("at http://a/b?api_key=fictional&page=2.", "at http://a/b?api_key=[hidden]&page=2."),
        ]:
            self.assertEqual(secrets.hide(text), shown)


class FaultTests(unittest.TestCase):
    def test_a_kind_that_is_skipped_is_in_no_schedule(self):
        faults = Faults(["late", "second-copy", "drop"], hold=1)
        drawn = Search(1, 30).schedules(faults.at_random(PLACES))
        steps = [step for s in [*faults.one_by_one(PLACES), *drawn] for step in s.steps]
        struck = {f.what for step in steps if isinstance(step, Deliver) for f in step.faults}
        self.assertEqual(
            struck - {FaultKind.TEAR},
            {FaultKind.KILL, FaultKind.KILL_AFTER, FaultKind.ERROR, FaultKind.STALL},
        )
        self.assertIsNone(Faults(KINDS, hold=1).at_random(PLACES))

    def test_of_many_turns_those_nearest_to_an_effect_are_disturbed(self):
        turns = [Place(Point("db", n), True, n == 100, True, shape=n) for n in range(1, 300)]
        self.assertEqual([place.point.number for place in sample(turns)], [*range(80, 121)])

    def test_every_schedule_comes_back_from_its_file(self):
        faults, path = Faults([], hold=1), scratch(self) / "saved.json"
        for schedule in [
            *faults.one_by_one(PLACES),
            *Search(1, 9).schedules(faults.at_random(PLACES)),
        ]:
            path.write_text(text := as_text(schedule, "crashtest"))
            self.assertEqual(as_text(read_schedule(path, SHAPES), "crashtest"), text)


class RelayTests(unittest.TestCase):
    """A real client, the lab's server and relay, and this test as the service."""

    def setUp(self):
        self.service = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.service.settimeout(10)

        def pass_on(call):
            service = socket.create_connection(self.service.getsockname(), 10)
            call.answer(Relay(service, call).response(bytes))

        server = Server("pay")
        self.enterContext(server.listener)
        server.start(lambda call: threading.Thread(None, pass_on, args=[call]).start())
        self.addCleanup(server.stop)
        self.client = HTTPConnection("127.0.0.1", server.port, timeout=10)
        self.addCleanup(self.client.close)

    def received(self, ending):
        connection, data = self.enterContext(self.service.accept()[0]), b""
        while not data.endswith(ending):
            data += connection.recv(9999)
        return connection, data

    def test_requests_and_replies_pass_unchanged_on_one_connection(self):
        for method, sent, body, reply, heard in [
            ("PURGE", b"\xff\0", b"\xff\0", b"Content-Length: 2\r\n\r\n\xfe\0", b"\xfe\0"),
            ("PUT", [b"ab"], b"2\r\nab\r\n0\r\n\r\n", b"Content-Length: 0\r\n\r\n", b""),
            ("HEAD", None, b"\r\n\r\n", b"Content-Length: 9\r\n\r\n", b""),
            ("GET", None, b"\r\n\r\n", b"\r\nto the end", b"to the end"),
        ]:
            self.client.request(method, "//a%20b?c=1", sent, {"x-MiXed": "é"})
            connection, data = self.received(body)
            self.assertRegex(data, b"(?s)^%b //a%%20b\\?c=1 .*x-MiXed: \xe9" % method.encode())
            connection.sendall(b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n")
            connection.sendall(b"HTTP/1.0 207 X\r\nA: 1\r\nA: 2\r\n" + reply)
            connection.close()
            got = self.client.getresponse()
            self.assertEqual((got.status, got.getheader("A"), got.read()), (207, "1, 2", heard))

    def test_a_stream_arrives_as_it_is_sent_and_a_broken_one_is_not_made_whole(self):
        self.client.request("GET", "/")
        connection, _ = self.received(b"\r\n\r\n")
        connection.sendall(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\none\r\n")
        reply = self.client.getresponse()
        self.assertEqual(reply.read1(), b"one")
        connection.close()
        self.assertRaises(IncompleteRead, reply.read)

    def test_a_reply_that_ends_before_its_stated_length_is_not_made_whole(self):
        self.client.request("GET", "/")
        connection, _ = self.received(b"\r\n\r\n")
        connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\none")
        connection.close()
        with self.assertRaises(IncompleteRead) as caught:
            self.client.getresponse().read()
        self.assertEqual(caught.exception.partial, b"one")
