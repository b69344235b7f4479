"""What a child prints, read as it comes, so that no more than its end is ever stored."""

import math
import os
from collections import deque
from collections.abc import Callable
from threading import Thread
from typing import IO

KEPT_BYTES = 20_000


class Output:
    """Past `most` bytes in all, it calls `on_flood` and closes the pipe."""

    def __init__(
        self,
        pipe: IO[bytes] | None,
        kept: int = KEPT_BYTES,
        most: float = math.inf,
        on_flood: Callable[[], None] = lambda: None,
    ) -> None:
        self.total, self._kept, self._most, self._on_flood = 0, kept, most, on_flood
        self._pieces: deque[bytes] = deque()
        self._reader = Thread(target=self._read, args=(pipe,), daemon=True)
        self._reader.start()

    def wait(self) -> None:
        """Once the child has ended, for what is still in the pipe."""
        self._reader.join(timeout=1)

    def text(self) -> str:
        """A first line that was cut is left out. Half a secret could not be recognised."""
        data = b"".join(self._pieces.copy())
        whole_lines = data if len(data) >= self.total else data.partition(b"\n")[2]
        return whole_lines.decode(errors="replace")

    def _read(self, pipe: IO[bytes]) -> None:
        held = 0
        with pipe:
            while data := os.read(pipe.fileno(), 65536):
                self._pieces.append(data)
                held += len(data)
                self.total += len(data)
                while held - len(self._pieces[0]) >= self._kept:
                    held -= len(self._pieces.popleft())
                if self.total > self._most:
                    return self._on_flood()
