"""The trial's benchmark. Its floor shares none of the judge's code, so it can show its cost."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from tempfile import TemporaryDirectory
from threading import Thread
from time import perf_counter

from project.lab.environment import clean_environment
from project.lab.faults.judge import workers
from project.lab.faults.launch import python_file
from project.lab.places import SOLUTIONS
from project.lab.trial.services import CARD
from project.lab.trial.trial import STAGES, judge_of, run_stage

REFERENCE = SOLUTIONS / "module5" / "controller.py"
REPLIES = {
    "/delivery": {"card": CARD, "approval": None, "now": 0, "catalogue_version": "v1"},
    "/catalogue/EX-001": {"exhibit_id": "EX-001", "year": 1924, "source_id": "CAT-v1:EX-001"},
    "/outcome": {},
}


def trial() -> dict[str, float]:
    """The reference controller's whole trial, beside as many undisturbed launches of it."""
    began = perf_counter()
    results = [run_stage(judge_of(python_file(REFERENCE)), name) for name in STAGES]
    seconds = perf_counter() - began
    if any(result.status != "passed" for result in results):
        raise ValueError("the reference controller failed its trial, so there is nothing to time")
    launches = sum(len(played.outputs) for result in results for played in result.played)
    return {"floor": _floor(launches), "trial": seconds}


def _floor(launches: int) -> float:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Canned) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            began = perf_counter()
            with ThreadPoolExecutor(workers()) as pool:
                list(pool.map(_launch, [f"http://127.0.0.1:{server.server_port}"] * launches))
            return perf_counter() - began
        finally:
            server.shutdown()


def _launch(url: str) -> None:
    with TemporaryDirectory() as state:
        environment = {**clean_environment(), "QUAY_URL": url, "QUAY_STATE": state}
        subprocess.run([sys.executable, REFERENCE], env=environment, check=True)


class _Canned(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.wfile.write(f"HTTP/1.0 200 OK\r\n\r\n{json.dumps(REPLIES[self.path])}".encode())

    do_POST = do_GET
