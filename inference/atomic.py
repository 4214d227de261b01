"""Outputs that appear whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def nearest_folder(folder: Path) -> Path:
    return next(path for path in (folder, *folder.absolute().parents) if path.exists())


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` if the block succeeds."""
    if not (near := nearest_folder(folder)).is_dir():
        raise NotADirectoryError(f"{near} is a file, so nothing can be written into it.")
    # A rename is atomic only within one file system, so work as near the target as exists.
    with tempfile.TemporaryDirectory(dir=near, prefix=".partial-") as scratch:
        yield Path(scratch)
        for finished in sorted(path for path in Path(scratch).rglob("*") if path.is_file()):
            target = folder / finished.relative_to(scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            finished.replace(target)


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file to write.")
    with atomic_folder(path.parent) as scratch:
        yield scratch / path.name
