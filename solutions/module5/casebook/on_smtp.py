"""Mail a customer through smtplib. There is no model.

SMTP has no idempotency key, and no way to ask what has arrived. So no agent can send exactly once.
The plain one may send twice. The mended one never does, and leaves a doubtful mail to a person.
"""

import smtplib
import sys

from job import FIXED, STATE, TICKET, URL

MAIL = f"To: ada@example.com\nSubject: {TICKET} is refunded\n\nWe are sorry about your parcel.\n"
begun, done = STATE / f"{TICKET}.begun", STATE / f"{TICKET}.done"

if not done.exists():
    with smtplib.SMTP(URL, local_hostname="localhost", timeout=60) as server:
        server.ehlo()
        server.mail("shop@example.com")
        server.rcpt("ada@example.com")
        try:
            begun.touch(exist_ok=not FIXED)  # The fix: only one launch may ever begin to send.
        except FileExistsError:
            sys.exit("This mail may have gone. A person must look.")
        code, reply = server.data(MAIL)
        if code != 250:
            sys.exit(f"The mail was refused: {code} {reply!r}")
        done.touch()
