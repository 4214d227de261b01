"""The block of voxels that follows a header."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod
from typing import IO, Any

import numpy as np
from isal import igzip, isal_zlib
from numpy.typing import NDArray

from inference.limits import check_voxel_count
from inference.refusal import Refusal, cut_short

READ_BYTES = 1 << 22


def volume_shape(name: str, shape: Sequence[int]) -> tuple[int, ...]:
    """The three spatial sizes, if a header's `shape` is that of one volume."""
    if len(shape) < 3 or 1 in shape[:3]:
        raise Refusal(f"{name} holds a single slice. A scan needs the whole stack.")
    check_voxel_count(name, shape)
    if (count := prod(shape[3:])) > 1:
        raise Refusal(f"{name} holds {count} volumes. Save the one you want as its own file.")
    return tuple(shape[:3])


def read_block(stream: IO[bytes], shape: Sequence[int], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Voxels stored first axis fastest, read in pieces so that only one copy is ever held."""
    voxels = np.empty(shape[::-1], dtype)
    raw = voxels.reshape(-1).view(np.uint8).data
    for start in range(0, len(raw), READ_BYTES):
        piece = raw[start : start + READ_BYTES]
        if stream.readinto(piece) != len(piece):  # type: ignore[attr-defined]
            raise EOFError
    stream.read(1)  # Reaching the end makes gzip verify its checksum.
    return voxels.astype(dtype.newbyteorder("="), copy=False).T


@contextmanager
def refusing_damage(name: str, format_name: str, *header_errors: type[Exception]) -> Iterator[None]:
    malformed: tuple[type[Exception], ...] = (
        LookupError,
        ValueError,
        OverflowError,
        *header_errors,
    )
    try:
        yield
    except (EOFError, igzip.BadGzipFile, isal_zlib.error) as error:
        raise cut_short(name) from error
    except malformed as error:
        raise Refusal(f"{name} has a damaged or unsupported {format_name} header.") from error
