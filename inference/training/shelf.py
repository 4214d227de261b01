"""Decoded training data on disk, so that a dataset need not fit in memory."""

import mmap
import tempfile
import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

CHUNK_BYTES = 1 << 28


class Shelf:
    """Its files have no names, so nothing is left of patients' data even after a kill."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.lock = folder, threading.Lock()
        self.kept: dict[Hashable, NDArray[Any]] = {}
        self.size = self.used = 0

    def keep(self, array: NDArray[Any]) -> NDArray[Any]:
        """The same values, which the system pages in and out as it needs."""
        with self.lock:
            if self.used + array.nbytes >= self.size:
                self.size, self.used = max(CHUNK_BYTES, array.nbytes), 0
                self.file = tempfile.TemporaryFile(dir=self.folder)  # noqa: SIM115
                self.file.truncate(self.size)
                self.mapped = mmap.mmap(self.file.fileno(), self.size)
            # Through the file: a full disk is then an error, where the map would crash.
            self.file.seek(start := self.used)
            self.file.write(np.ascontiguousarray(array).data)
            self.file.flush()
            self.used += -(-array.nbytes // 64) * 64
            return np.ndarray(array.shape, array.dtype, self.mapped, start)

    def cached(self, key: Hashable, load: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        if key not in self.kept:
            self.kept[key] = self.keep(load())
        return self.kept[key]
