"""Retries, bounds, keys, TLS and proxies. Every address here is a server that the test starts."""

import json
import os
import shutil
import ssl
import subprocess
import time
import unittest
from email.utils import formatdate
from queue import Empty
from unittest import mock

from project.lab.tests.models.fakes import KEY, replies, serve
from project.lab.tests.support import scratch
from project.models.cost import CostBudget, Metered, Prices
from project.models.offline import Scripted
from project.models.providers import connect
from project.models.seam import Bundle, ModelError, Reply, Usage
from project.models.transport import MAX_REPLY_BYTES, Response, Transport, is_loopback


class TransportTests(unittest.TestCase):
    def post(self, server, seconds=100):
        self.waits, self.wire = [], []
        transport = Transport(server.url, {}, seconds, 2, KEY, self.wire.append, self.waits.append)
        try:
            return transport.post({}, time.monotonic() + seconds)
        except ModelError as error:
            self.detail = str(error)
            return error.status

    def test_what_is_retried_and_how_often(self):
        for reply, status, requests in [
            *(((code, b"?"), "provider_error", 3) for code in (408, 409, 500, 529)),
            ((429, {"error": {"message": "slow", "code": 1}}), "rate_limited", 3),
            ((403, b"not JSON"), "provider_error", 1),
            ((400, {}, {"x-should-retry": "true"}), "provider_error", 3),
            ((500, {}, {"x-should-retry": "false"}), "provider_error", 1),
            ((429, {}, {"retry-after": "3600"}), "rate_limited", 1),
            ((200, b"{", {"Content-Length": 99}), "provider_error", 3),
            ((400, {"error": {"code": "tool_use_failed"}}), "invalid_tool_call", 1),
            ((400, {"error": {"type": "exceed_context_size_error"}}), "context_exceeded", 1),
        ]:
            server = serve(self, replies(*[reply] * 9))
            self.assertEqual((self.post(server), len(server.seen)), (status, requests), reply)

    def test_the_first_usable_hint_sets_the_wait(self):
        for headers, low, high in [
            ({"retry-after-ms": "250", "retry-after": "9"}, 0.25, 0.25),
            ({"retry-after-ms": "soon", "retry-after": "1.5"}, 1.5, 1.5),
            ({"retry-after": formatdate(time.time() + 50, usegmt=True)}, 10, 50),
            ({"retry-after": "nan"}, 0.375, 0.5),
        ]:
            self.assertEqual(self.post(serve(self, replies((429, {}, headers), [1]))), [1])
            self.assertTrue(low <= self.waits[0] <= high, (headers, self.waits))

    def test_a_server_that_drips_meets_the_total_time_limit(self):
        for opening in (b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"):

            def drip(handler, _, opening=opening):
                handler.wfile.write(opening)
                for _ in range(100):
                    handler.wfile.write(b"1")
                    time.sleep(0.01)

            self.assertEqual(self.post(serve(self, drip), seconds=0.1), "timeout")

    def test_the_wait_for_a_reply_wakes_often_enough_to_notice_ctrl_c(self):
        box = mock.Mock(**{"get.side_effect": [Empty, Empty, Response(200, {}, "1")]})
        self.enterContext(mock.patch("project.models.transport.Queue", return_value=box))
        self.enterContext(mock.patch("project.models.transport.Thread"))  # Nothing is sent.
        self.assertEqual(self.post(serve(self, replies())), 1)
        self.assertEqual([call.kwargs["timeout"] for call in box.get.call_args_list], [0.1] * 3)

    def test_an_oversized_reply_is_refused_once(self):
        server = serve(self, replies(b" " * MAX_REPLY_BYTES + b"1"))
        self.assertEqual((self.post(server), len(server.seen)), ("provider_error", 1))
        self.assertIn("larger than", self.detail)

    def test_a_redirect_is_not_followed(self):
        target = serve(self, replies({}))
        for code in (301, 302, 307):
            self.post(serve(self, replies((code, {}, {"Location": target.url}))))
            self.assertIn("redirect", self.detail)
        self.assertEqual(target.seen, [])

    def test_an_echoed_key_is_blanked_everywhere(self):
        escaped = json.dumps([KEY]).replace("f", "\\u0066").encode()
        self.assertEqual(self.post(serve(self, replies(escaped))), ["[key]"])
        self.post(serve(self, replies((401, {"error": {"message": KEY}}, {"request-id": KEY}))))
        self.assertEqual(self.detail, "HTTP 401: [key]")
        self.assertNotIn(KEY, "".join(self.wire))

    def proxy(self, *bodies):
        proxy = serve(self, replies(*bodies))
        settings = {"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""}
        self.enterContext(mock.patch.dict(os.environ, settings))
        return proxy

    def test_loopback_is_never_proxied(self):
        origin = serve(self, replies("direct", "direct"))
        proxy = self.proxy("proxied")
        self.assertEqual(self.post(origin), "direct")
        origin.url = origin.url.replace("127.0.0.1", "LocalHost")
        self.assertEqual((self.post(origin), proxy.seen), ("direct", []))
        self.assertIn("Authorization: Bearer [key]", self.wire[0])

    def test_what_counts_as_loopback(self):
        for host in ("127.9.9.9", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0", "localhost."):
            self.assertTrue(is_loopback(f"http://{host}:1/v1"), host)
        for host in ("127.0.0.1.invalid", "localhost.invalid", "192.0.2.1", "[::ffff:192.0.2.1]"):
            self.assertFalse(is_loopback(f"http://{host}:1/v1"), host)

    def test_a_key_never_travels_over_plain_http_beyond_loopback(self):
        """The test's own proxy answers for the other machine, so nothing leaves this one."""
        headers = []

        def respond(handler, _):
            headers.append(str(handler.headers))
            handler.send(401, {"error": {"message": "no key"}})

        self.proxy().respond = respond
        self.assertEqual(self.post(mock.Mock(url="http://model.invalid/v1")), "provider_error")
        (sent,) = headers
        self.assertIn("model.invalid", sent)
        self.assertNotIn(KEY, sent)
        self.assertIn("use an https:// address", self.detail)

    @unittest.skipUnless(shutil.which("openssl"), "needs openssl to make a certificate")
    def test_tls_is_verified(self):
        key, cert = scratch(self) / "key.pem", scratch(self) / "cert.pem"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        more = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert]
        subprocess.run([*make.split(), *more], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(cert, key)
        server = serve(self, replies("trusted"), context)
        self.assertEqual((self.post(server), server.seen, self.waits), ("provider_error", [], []))
        self.assertIn("CERTIFICATE_VERIFY_FAILED", self.detail)
        self.assertRegex(self.detail, "python.org on macOS.*Install Certificates.command")
        with mock.patch.dict(os.environ, {"SSL_CERT_FILE": str(cert)}):
            self.assertEqual(self.post(server), "trusted")


class SettingsTests(unittest.TestCase):
    """`connect` sends nothing, and these tests never call what it returns."""

    def test_bad_settings_are_named_without_echoing_a_secret(self):
        self.enterContext(mock.patch.dict(os.environ, {"ANTHROPIC_API_KEY": "a\nsecret"}, True))
        local = "http://127.0.0.1:1"
        for bundle, cause in [
            (Bundle("chat"), "--model"),
            (Bundle(temperature=float("nan")), "temperature"),
            (Bundle(cap_field="other"), "max_tokens or"),
            (Bundle(reasoning_effort="low"), "no reasoning effort"),
            (Bundle("anthropic", "m", base_url=local, reasoning_effort="none"), "low, medium"),
            (Bundle(model="m"), "needs a provider"),
            (Bundle("chat", "m", base_url="https://model.invalid"), "set OPENAI_API_KEY"),
            (Bundle("chat", "m", base_url="http://me:secret@127.0.0.1"), "base URL"),
            (Bundle("chat", "m", base_url="file:///x"), "base URL"),
            (Bundle("anthropic", "m", base_url=local), "ANTHROPIC_API_KEY holds"),
            (Bundle("anthropic", "m", base_url=local, temperature=1), "temperature"),
        ]:
            with self.assertRaisesRegex(ValueError, cause) as caught:
                connect(bundle, None)
            self.assertNotIn("secret", str(caught.exception))
        ollama = connect(Bundle("chat", "m", base_url="http://localhost:11434/v1"), None)
        self.assertEqual(ollama.bundle.cap_field, "max_tokens")


class CostTests(unittest.TestCase):
    def test_a_call_that_could_pass_the_cap_is_not_made(self):
        script, budget = (
            Scripted(Reply("a", usage=Usage(10, 10)), "unknown usage", "c"),
            CostBudget(3000),
        )
        model = Metered(script, Prices(1e6, 1e6), budget)
        model.complete("s", ["x"])
        self.assertEqual(budget.spent, 20)
        model.complete("s", ["x"])
        self.assertGreater(budget.spent, 2000)  # Unknown usage is charged as the worst case.
        self.assertRaisesRegex(ModelError, "cap of 3000", model.complete, "s", ["x"])
        self.assertEqual(len(script.requests), 2)
