"""Pictures to H.264 with no delay, each with its pose's id drawn below it."""

from fractions import Fraction
from functools import cache
from typing import NamedTuple

import av
import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray

STAMP_ROWS, STAMP_BITS = 16, 24
OPTIONS = {
    "libx264": {"preset": "ultrafast", "tune": "zerolatency", "crf": "19", "forced-idr": "1"},
    "h264_nvenc": {
        "preset": "p1",
        "tune": "ull",
        "cq": "19",
        "forced-idr": "1",
        "delay": "0",
        "zerolatency": "1",
    },
}


def stamped(picture: NDArray[np.uint8], pose_id: int) -> NDArray[np.uint8]:
    """In the pixels, since WebRTC hands a page nothing else with a frame.

    16 bits of the id and 8 that check them, as black and white blocks, lowest bit first.
    """
    number = pose_id & 0xFFFF
    code = number | ((number ^ number >> 8 ^ 0x5A) & 0xFF) << 16
    width = picture.shape[1]
    bits = code >> (np.arange(width) * STAMP_BITS // width) & 1
    strip = np.broadcast_to((255 * bits).astype(np.uint8)[:, None], (STAMP_ROWS, width, 4))
    return np.concatenate([picture, strip])


def read_stamp(picture: NDArray[np.uint8]) -> int:
    """The id below a frame that a client has stamped in the same way."""
    middles = ((np.arange(16) + 0.5) * picture.shape[1] / STAMP_BITS).astype(int)
    return int((picture[-STAMP_ROWS // 2, middles, 1] > 127) @ (1 << np.arange(16)))


class Encoded(NamedTuple):
    data: bytes
    is_key: bool


class Encoder:
    def __init__(self, codec: str = "libx264") -> None:
        self.codec, self.reformatter = codec, VideoReformatter()
        self.context: av.VideoCodecContext | None = None
        self.bit_rate = self.count = 0

    def encode(self, picture: NDArray[np.uint8], bit_rate: int, key: bool) -> Encoded:
        """Starts afresh, with a key frame, when the size or the rate has changed."""
        height, width, _ = picture.shape
        resized = not self.context or (self.context.width, self.context.height) != (width, height)
        if resized or not 0.8 < bit_rate / self.bit_rate < 1.6 or not self.context:
            self.context, self.bit_rate = self._open(width, height, bit_rate), bit_rate
        frame = av.VideoFrame.from_numpy_buffer(picture, "rgba")
        frame = self.reformatter.reformat(
            frame,
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        frame.pts = self.count = self.count + 1
        frame.pict_type = PictureType.I if key else PictureType.NONE
        (packet,) = self.context.encode(frame)
        return Encoded(bytes(packet), packet.is_keyframe)

    def _open(self, width: int, height: int, bit_rate: int) -> av.VideoCodecContext:
        context = av.CodecContext.create(self.codec, "w")
        assert isinstance(context, av.VideoCodecContext)
        context.width, context.height, context.pix_fmt = width, height, "yuv420p"
        context.time_base, context.framerate = Fraction(1, 30), Fraction(30)
        context.gop_size, context.max_b_frames = 1 << 20, 0
        context.colorspace = context.color_primaries = context.color_range = 1  # BT.709, limited.
        context.color_trc = 13  # sRGB.
        limits = {"maxrate": str(bit_rate), "bufsize": str(bit_rate // 8), "profile": "baseline"}
        context.options = {**OPTIONS[self.codec], **limits}
        return context


@cache
def works(codec: str) -> bool:
    """FFmpeg lists NVENC even where there is no card to run it."""
    try:
        Encoder(codec).encode(np.zeros((256, 256, 4), np.uint8), 1_000_000, key=True)
    except (av.FFmpegError, ValueError, KeyError):
        return False
    return True
