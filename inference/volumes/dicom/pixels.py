"""Stored pixel values from any transfer syntax. The codecs release the GIL, so threads help."""

from collections.abc import Callable
from math import prod
from typing import Any, Literal

import imagecodecs
import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import uid
from pydicom.encaps import generate_frames
from pydicom.filereader import data_element_generator
from pydicom.pixels import convert_color_space

from inference.refusal import Refusal, cut_short
from inference.volumes.dicom import tags
from inference.volumes.dicom.instance import Instance, refusing_damage

CODECS: dict[str, Callable[..., NDArray[Any]]] = {
    **dict.fromkeys(uid.JPEGTransferSyntaxes, imagecodecs.jpeg8_decode),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, imagecodecs.jpegls_decode),
    **dict.fromkeys(uid.JPEG2000TransferSyntaxes, imagecodecs.jpeg2k_decode),
}
LOSSY_JPEG = uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit
END_OF_IMAGE = b"\xff\xd9"


def encoded_frames(instance: Instance) -> list[bytes | memoryview]:
    """Each frame's bytes, for `decode`."""
    syntax, count = instance.syntax, instance.frame_count
    with refusing_damage(instance.source):
        data = pixel_bytes(instance)
        if syntax in uid.UncompressedTransferSyntaxes:
            samples = 2 if _halves_colour(instance) else _samples(instance)
            size = _dtype(instance).itemsize * prod(_shape(instance)) * samples
            whole = memoryview(data)
            frames: list[Any] = [
                whole[at * size :][:size] for at in range(min(count, len(data) // size))
            ]
        elif syntax in CODECS or syntax == uid.RLELossless:
            frames = list(generate_frames(data, number_of_frames=count))
        else:
            raise Refusal(f"{instance.source.name} is compressed as {syntax.name}; decompress it.")
        if len(frames) != count:
            raise EOFError
    return frames


def pixel_bytes(instance: Instance) -> bytes:
    with instance.source.path.open("rb") as file:
        if instance.syntax == uid.DeflatedExplicitVRLittleEndian:
            return bytes(pydicom.dcmread(file).PixelData)
        file.seek(instance.pixels_at)
        implicit, little = instance.header.original_encoding
        element = next(data_element_generator(file, bool(implicit), bool(little)), None)
        if element is None or not isinstance(element.value, bytes):
            raise EOFError
        return element.value


def _shape(instance: Instance) -> tuple[int, int]:
    return tags.short(instance.header, "Rows"), tags.short(instance.header, "Columns")


def _samples(instance: Instance) -> int:
    return tags.short(instance.header, "SamplesPerPixel", 1)


def _halves_colour(instance: Instance) -> bool:
    return tags.code(instance.header, "PhotometricInterpretation").endswith("_422")


def _dtype(instance: Instance) -> np.dtype[Any]:
    kind = "i" if tags.short(instance.header, "PixelRepresentation") else "u"
    return np.dtype(f"{kind}{tags.short(instance.header, 'BitsAllocated') // 8}")


def decode(instance: Instance, data: bytes | memoryview) -> NDArray[Any]:
    """One frame, rows by columns, and by red, green and blue if it has three samples."""
    try:
        syntax, dtype = instance.syntax, _dtype(instance)
        if syntax in CODECS:
            # Some decoders would make up the missing rest of a truncated picture.
            if END_OF_IMAGE not in bytes(data[-16:]):
                raise cut_short(instance.source.name)
            stored = CODECS[syntax](data, **_colour_hint(instance, data)).astype(dtype, copy=False)
        elif syntax == uid.RLELossless:
            stored = np.frombuffer(imagecodecs.dicomrle_decode(_sound_rle(data), dtype), dtype)
        else:
            order: Literal["<", ">"] = ">" if syntax == uid.ExplicitVRBigEndian else "<"
            stored = np.frombuffer(data, dtype.newbyteorder(order)).astype(dtype, copy=False)
        stored = (
            stored.reshape(_shape(instance)) if _samples(instance) == 1 else _rgb(instance, stored)
        )
    except (RuntimeError, ValueError, TypeError) as error:
        raise cut_short(instance.source.name) from error
    # Bits above those stored may hold anything; shifting up and back clears or sign-extends them.
    unused = 8 * dtype.itemsize - tags.short(instance.header, "BitsStored", 8 * dtype.itemsize)
    return (stored << unused) >> unused if 0 < unused < 8 * dtype.itemsize else stored


def _sound_rle(data: bytes | memoryview) -> bytes:
    """imagecodecs trusts the segments' offsets (PS3.5, G.5), and would read beyond the frame."""
    count, *offsets = np.frombuffer(data, "<u4", 16).tolist()
    bounds = [64, *offsets[:count], len(data)]
    if not 0 < count <= len(offsets) or bounds != sorted(bounds):
        raise ValueError
    return bytes(data)


def _colour_hint(instance: Instance, data: bytes | memoryview) -> dict[str, str]:
    """A JPEG that does not state its colour space is taken for YCbCr, whatever its header says."""
    stated = any(mark in bytes(data[:64]) for mark in (b"JFIF", b"Adobe"))
    rgb = tags.code(instance.header, "PhotometricInterpretation") == "RGB"
    if instance.syntax in LOSSY_JPEG and rgb and not stated:
        return {"colorspace": "RGB", "outcolorspace": "RGB"}
    return {}


def _rgb(instance: Instance, stored: NDArray[Any]) -> NDArray[Any]:
    syntax, shape = instance.syntax, _shape(instance)
    native = syntax in uid.UncompressedTransferSyntaxes
    if native and _halves_colour(instance):
        stored = stored.reshape(-1, 4)[:, [0, 2, 3, 1, 2, 3]]
    elif syntax == uid.RLELossless or (
        native and tags.short(instance.header, "PlanarConfiguration")
    ):
        stored = stored.reshape(3, -1).T
    stored = stored.reshape(*shape, 3)
    # The JPEG decoder, and JPEG 2000's own two colour spaces, have already given RGB.
    ybr = tags.code(instance.header, "PhotometricInterpretation").startswith("YBR_FULL")
    if ybr and syntax not in LOSSY_JPEG:
        return np.asarray(convert_color_space(stored, "YBR_FULL", "RGB"))
    return stored
