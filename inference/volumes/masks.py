"""Connected pieces of a mask."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Mask = NDArray[np.bool_]


def pieces_of(mask: Mask) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Each voxel's piece number, and each number's size. Voxels that touch at a corner are one."""
    pieces, count = ndimage.label(mask, np.ones((3,) * mask.ndim))
    return pieces, np.bincount(pieces[mask], minlength=count + 1)


def largest_piece(mask: Mask) -> Mask:
    pieces, sizes = pieces_of(mask)
    largest: Mask = (pieces == sizes.argmax()) & mask
    return largest
