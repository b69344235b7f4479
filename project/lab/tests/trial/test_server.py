"""The server reads what real clients send."""

import queue
import socket
import unittest

from project.lab.faults.server import Response, Server

BODY = b'{"request_id": "A", "exhibit_id": "E", "year": 1, "extra": 2}'
POST = b"POST /orders HTTP/1.1\r\nIDEMPOTENCY-key: k\r\n"
SIZED = POST + b"content-length: %d\r\n\r\n%s" % (len(BODY), BODY)
CHUNKS = b"5;x=y\r\n%s\r\n%x\r\n%s\r\n0\r\nA: b\r\n\r\n" % (BODY[:5], len(BODY) - 5, BODY[5:])


class ServerTests(unittest.TestCase):
    def send(self, data):
        arrived = queue.SimpleQueue()
        server = Server("shop")
        self.assertEqual(self.enterContext(server.listener).getsockname()[0], "127.0.0.1")
        server.start(arrived.put)
        self.addCleanup(server.stop)
        client = self.enterContext(socket.create_connection(("127.0.0.1", server.port), 10))
        client.sendall(data)
        return client, lambda: arrived.get(timeout=10)

    def test_sized_and_chunked_bodies_share_one_connection(self):
        client, next_call = self.send(SIZED + POST + b"Transfer-Encoding: Chunked\r\n\r\n" + CHUNKS)
        for _ in range(2):
            call = next_call()
            self.assertEqual((call.body, call.headers["Idempotency-Key"]), (BODY, "k"))
            call.answer(Response.of(201, {}))
            self.assertRegex(client.recv(999), rb"(?s)^HTTP/1.1 201 .*keep-alive.*\{\}$")

    def test_http_1_0_is_closed_after_its_reply_and_a_drop_says_nothing(self):
        client, next_call = self.send(b"GET /catalogue/EX%2D001?x=1 HTTP/1.0\r\n\r\n")
        call = next_call()
        self.assertEqual(call.target, "/catalogue/EX%2D001?x=1")
        call.answer(Response.of(404, {}))
        self.assertEqual((client.recv(999)[9:12], client.recv(999)), (b"404", b""))
        client, next_call = self.send(SIZED)
        next_call().answer(None)
        self.assertEqual(client.recv(999), b"")

    def test_a_client_that_asks_leave_to_send_its_body_is_given_it(self):
        client, next_call = self.send(POST + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n")
        self.assertEqual(client.recv(999), b"HTTP/1.1 100 Continue\r\n\r\n")
        client.sendall(b"{}")
        call = next_call()
        call.answer(None)
        self.assertEqual(call.body, b"{}")

    def test_a_malformed_request_is_named(self):
        for data, cause in [
            (b"hello there you two\r\n\r\n", "not HTTP"),
            (POST + b"Content-Length: -1\r\n\r\n", "length must be"),
            (POST + b"X-N\xe9: 1\r\nIdempotency-Key: a\r\n\r\n", "header's name is not valid"),
            (POST + b"Two Words: 1\r\n\r\n", "header's name is not valid"),
        ]:
            breach = self.send(data)[1]()
            self.assertEqual(breach.name, "malformed")
            self.assertIn(cause, str(breach))
