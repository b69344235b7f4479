"""The crashtest's benchmark. Its floor starts the same programs, with none of the judge's code."""

import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

from project.lab.crashtest.doubles import free_port
from project.lab.crashtest.file import EXAMPLE, read_crashtest
from project.lab.crashtest.run import SEARCH, Tester
from project.lab.environment import clean_environment
from project.lab.faults.judge import workers
from project.lab.faults.server import HOST


def crashtest() -> dict[str, float]:
    """The mended example's whole crashtest, beside starting the same programs undisturbed."""
    with TemporaryDirectory() as temporary:
        folder = Path(copytree(EXAMPLE, Path(temporary, "example")))
        faulty = (folder / "agent.py").read_text("utf-8")
        (folder / "agent.py").write_text(faulty.replace('= call["id"]', "= ticket", 1), "utf-8")
        began = time.perf_counter()
        tester = Tester(read_crashtest(folder / "crashtest.toml"))
        tester.run(SEARCH, lambda text: None)
        seconds = time.perf_counter() - began
        if tester.failures:
            raise ValueError("the mended example failed, so there is nothing to time")

        began = time.perf_counter()
        launches = [1, 1, *(len(played.outputs) for played in tester.played)]
        with ThreadPoolExecutor(workers()) as pool:
            list(pool.map(_undisturbed, [folder] * len(launches), launches))
        return {"floor": time.perf_counter() - began, "crashtest": seconds}


def _undisturbed(folder: Path, launches: int) -> None:
    port = free_port()
    url, start = f"http://{HOST}:{port}/v1", [sys.executable, "fake_service.py", str(port)]
    with (
        TemporaryDirectory() as state,
        subprocess.Popen(start, cwd=folder, stderr=subprocess.DEVNULL) as service,
    ):
        try:
            while service.poll() is None and not _is_listening(port):
                time.sleep(0.01)
            settings = {"PAYMENTS_URL": url, "MODEL_URL": url, "STATE_DIR": state}
            run, environment = [sys.executable, "agent.py", "1"], clean_environment() | settings
            for _ in range(launches):
                subprocess.run(run, cwd=folder, env=environment, check=True)
        finally:
            service.kill()


def _is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection((HOST, port)):
        return True
    return False
