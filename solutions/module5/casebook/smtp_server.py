"""A fictional mail server, which writes a line for each mail that it accepts.

Needs the package aiosmtpd.
"""

import asyncio
import sys
from email.message import Message

from aiosmtpd.handlers import Message as Handler
from aiosmtpd.smtp import SMTP


class Log(Handler):
    def handle_message(self, message: Message) -> None:
        with open(sys.argv[2], "a", encoding="utf-8") as log:
            print(message["To"], message["Subject"], sep="|", file=log)


async def serve() -> None:
    loop, port = asyncio.get_running_loop(), int(sys.argv[1])
    server = await loop.create_server(lambda: SMTP(Log(), hostname="localhost"), "127.0.0.1", port)
    await server.serve_forever()


asyncio.run(serve())
