"""Credit a customer in PostgreSQL, and mark the ticket as done there. There is no model.

Needs the package psycopg, and the server that postgresql.toml describes.

The plain agent commits the credit, and then its mark. A crash between the two credits twice.
"""

import psycopg
from job import FIXED, TICKET, URL

CREDIT = "INSERT INTO credits (ticket, customer, amount) VALUES (%s, 'ada', 1250)"
MARK = "INSERT INTO done VALUES (%s) ON CONFLICT DO NOTHING"

with psycopg.connect(URL) as database:
    if FIXED:  # The fix: one commit, in which only the launch that sets the mark gives the credit.
        if database.execute(MARK, [TICKET]).rowcount:
            database.execute(CREDIT, [TICKET])
    elif not database.execute("SELECT FROM done WHERE ticket = %s", [TICKET]).rowcount:
        database.execute(CREDIT, [TICKET])
        database.commit()
        database.execute(MARK, [TICKET])
    database.commit()
