"""Benchmarks of the two judges. A floor starts the same programs with none of the judge's code."""

import json
import socket
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import mkdtemp
from threading import Thread
from time import perf_counter, sleep

from project.lab.bench.timing import Timings, python, quay
from project.lab.crashtest.doubles import free_port
from project.lab.crashtest.file import read_crashtest
from project.lab.crashtest.run import SEARCH, Tester
from project.lab.faults.judge import workers
from project.lab.faults.launch import python_file
from project.lab.faults.server import HOST
from project.lab.places import SOLUTIONS
from project.lab.trial.services import CARD
from project.lab.trial.trial import STAGES, judge_of, run_stage

REFERENCE = SOLUTIONS / "module5" / "controller.py"
REPLIES = {
    "/delivery": {"card": CARD, "approval": None, "now": 0, "catalogue_version": "v1"},
    "/catalogue/EX-001": {"exhibit_id": "EX-001", "year": 1924, "source_id": "CAT-v1:EX-001"},
    "/outcome": {},
}


def trial() -> Timings:
    """The reference controller's whole trial, beside as many undisturbed launches of it."""
    began = perf_counter()
    results = [run_stage(judge_of(python_file(REFERENCE)), name) for name in STAGES]
    judged = perf_counter() - began
    if any(result.failures for result in results):
        raise ValueError("the reference controller failed its trial, so there is nothing to time")

    def launch(_: int) -> None:
        url = f"http://{HOST}:{server.server_port}"
        python(REFERENCE, QUAY_URL=url, QUAY_STATE=mkdtemp(dir="."))

    launches = sum(len(played.outputs) for result in results for played in result.played)
    with ThreadingHTTPServer((HOST, 0), _Canned) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            return {"floor": _on_the_same_cores(launch, [1] * launches), "trial": judged}
        finally:
            server.shutdown()


class _Canned(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.wfile.write(f"HTTP/1.0 200 OK\r\n\r\n{json.dumps(REPLIES[self.path])}".encode())

    do_POST = do_GET


def crashtest() -> Timings:
    """The mended example's whole crashtest, beside starting the same programs undisturbed."""
    return _crashtest(refunds=1)


def loop5() -> Timings:
    """The same as `crashtest`, with an agent that sends 5 refunds in a loop."""
    return _crashtest(refunds=5)


def loop50() -> Timings:
    """The same as `crashtest`, with an agent that sends 50 refunds in a loop."""
    return _crashtest(refunds=50)


def _crashtest(refunds: int) -> Timings:
    quay("crashtest", "--example", ".")
    agent = Path("agent.py")
    mended = agent.read_text("utf-8").replace('= call["id"]', "= ticket", 1)
    loop = f'[refund(f"{{ticket}}-{{line}}", call) for line in range({refunds})]'
    agent.write_text(mended.replace("refund(ticket, call)", loop, 1), "utf-8")
    began = perf_counter()
    tester = Tester(read_crashtest(Path("crashtest.toml")))
    tester.run(SEARCH)
    judged = perf_counter() - began
    if tester.failures or tester.baseline.counts() != {"refunds": refunds}:
        raise ValueError("the mended example went wrong, so there is nothing to time")
    launches = [1, 1, *(len(played.outputs) for played in tester.played)]  # Two runs are clean.
    return {"floor": _on_the_same_cores(_run_the_example, launches), "crashtest": judged}


def _run_the_example(launches: int) -> None:
    port, state = free_port(), mkdtemp(dir=".")
    url, start = f"http://{HOST}:{port}/v1", [sys.executable, "fake_service.py", str(port)]
    with subprocess.Popen(start, stderr=subprocess.DEVNULL) as service:
        try:
            while service.poll() is None and not _is_listening(port):
                sleep(0.01)
            for _ in range(launches):
                python("agent.py", 1, PAYMENTS_URL=url, MODEL_URL=url, STATE_DIR=state)
        finally:
            service.kill()


def _is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection((HOST, port)):
        return True
    return False


def _on_the_same_cores(task: Callable[[int], None], launches: list[int]) -> float:
    began = perf_counter()
    with ThreadPoolExecutor(workers()) as pool:
        list(pool.map(task, launches))
    return perf_counter() - began
