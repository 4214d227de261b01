"""Pictures and videos made for tests, with FFmpeg's own classes and none of Viscera's."""

import io
import zipfile
from fractions import Fraction

import av
import numpy as np
from PIL import Image

RED, GREEN, BLUE, WHITE = (220, 30, 30), (30, 200, 30), (30, 30, 220), (240, 240, 240)


def quadrants(width=96, height=64):
    picture = np.empty((height, width, 3), np.uint8)
    picture[: height // 2, : width // 2], picture[: height // 2, width // 2 :] = RED, GREEN
    picture[height // 2 :, : width // 2], picture[height // 2 :, width // 2 :] = BLUE, WHITE
    return picture


def corners(picture):
    return picture[[8, 8, -8, -8], [8, -8, 8, -8]].astype(int)


def blotches(seed, width=96, height=64):
    coarse = np.random.default_rng(seed).integers(40, 250, (6, 6, 3), np.uint8)
    return np.array(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))


def image_bytes(picture, kind="PNG", **options):
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def write_video(path, pictures, times_ms=None, rotation=0, sound=False, options=None, **muxing):
    times_ms = times_ms or [40 * at for at in range(len(pictures))]
    with av.open(str(path), "w", container_options=muxing) as container:
        stream = container.add_stream("libx264", 25, options={"crf": "10", **(options or {})})
        stream.height, stream.width, _ = pictures[0].shape
        stream.pix_fmt = "yuv444p" if stream.width % 2 else "yuv420p"
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        audio = container.add_stream("aac", 48_000, layout="mono") if sound else None
        for picture, time_ms in zip(pictures, times_ms, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture))
            frame.pts, frame.time_base = time_ms, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if audio:
            tone = np.sin(np.arange(48 * times_ms[-1]) / 17, dtype=np.float32)[None] / 2
            samples = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
            samples.sample_rate, samples.pts = 48_000, 0
            container.mux([*audio.encode(samples), *audio.encode()])
    return path


def read_video(source):
    """Its times in milliseconds, its pictures, its sound and its comment."""
    with av.open(source if isinstance(source, io.BytesIO) else str(source)) as container:
        frames = list(container.decode(*container.streams))
        video = [frame for frame in frames if isinstance(frame, av.VideoFrame)]
        sound = [frame.to_ndarray()[0] for frame in frames if isinstance(frame, av.AudioFrame)]
        return (
            [round(1000 * frame.time) for frame in video],
            [frame.to_ndarray(format="rgb24") for frame in video],
            np.concatenate(sound) if sound else None,
            container.metadata.get("comment", ""),
        )


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def folder_files(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
