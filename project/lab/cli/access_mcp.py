"""`quay access mcp`."""

import os
import sys
from functools import partial

from project.access.contracts import Caller
from project.access.mcp.protocol import SERVER, serve
from project.access.mcp.service import DeskService
from project.access.world import UnknownTenant, fixture
from project.lab.cli.access_flags import DEFAULTS, command
from project.lab.cli.options import Arguments
from project.lab.places import PACKAGE
from project.lab.views.console import forget_a_closed_pipe, say_json, warn


def mcp(arguments: Arguments) -> None:
    """Serve the five tools to an MCP client, over stdio.

    The client starts this command. --config prints what to put in the client's settings.
    Begin a run with `access run TEXT --runner mcp`. The client works on the newest such run.

    Example: quay access mcp --config
    """
    if arguments.tenant not in fixture():
        raise UnknownTenant(arguments.tenant)
    arguments.db = os.path.abspath(arguments.db)  # A client starts us in a folder of its own.
    if arguments.config:
        flags = [f"--{name}={getattr(arguments, name)}" for name in DEFAULTS]
        server = {
            "command": sys.executable,
            "args": ["-P", "-m", "project", "access", "mcp", *flags],
            "env": {"PYTHONPATH": str(PACKAGE.resolve().parent)},
        }
        say_json({"mcpServers": {SERVER["name"]: server}})
        return
    if sys.stdin.isatty():
        warn("Waiting for an MCP client; Ctrl-C stops. For a client's settings, add --config.")
    caller = Caller(arguments.tenant, arguments.actor)
    service = DeskService(arguments.db, caller, partial(command, arguments=arguments))
    try:
        serve(service, sys.stdin.buffer, sys.stdout.buffer)
    except OSError as error:  # If the client has gone, every step is already saved.
        forget_a_closed_pipe(sys.stdout, error)
