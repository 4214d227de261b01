"""An image, a folder or a video through a filter, into an output of the same kind."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inference.atomic import atomic_file, atomic_folder
from inference.frames.images import FORMATS, Picture, is_image, read_image, write_image
from inference.frames.measures import is_cut
from inference.frames.recording import recording
from inference.frames.video import is_video, opened_video
from inference.progress import Progress
from inference.refusal import Refusal
from inference.sources import Source, is_system_file, sources_at

UNMARKABLE = {".gif", ".bmp"}

# glibc gives freed memory back, so each frame would fault all of its pages in anew: a third of a
# filter's time. Once a block this large has been freed, it keeps twice as much (see mallopt).
np.empty(31 << 20, np.uint8)


class Filter:
    """Serves the command line, jobs and live streams alike."""

    synthetic = False
    """Whether its pictures are invented, and must be marked so."""

    _before: Picture | None = None

    def still(self, picture: Picture) -> Picture:
        self.forget()
        return self.apply(picture, None)

    def forget(self) -> None:
        self._before = None

    def following(self, picture: Picture) -> Picture:
        """The next frame of a video. Nothing is carried across a cut."""
        before, self._before = self._before, picture
        return self.apply(picture, None if before is None or is_cut(before, picture) else before)

    def apply(self, picture: Picture, before: Picture | None) -> Picture:
        """`before` is the input of the last call, if this frame continues it."""
        raise NotImplementedError


def images_at(path: Path) -> list[Source]:
    """An image, or every image below a folder."""
    found = [each for each in sources_at(path) if is_image(each.name) and not is_system_file(each)]
    if path.is_file():
        return [Source(path.name, path)]
    if not found:
        raise Refusal(f"{path} holds no images ({', '.join(FORMATS)}).")
    return found


def is_video_file(path: Path) -> bool:
    return path.is_file() and is_video(path.name)


def pictures_at(
    path: Path, progress: Progress, unreadable: list[Refusal] | None = None
) -> Iterator[tuple[str, Picture]]:
    """Every frame with a name. A video's are called by its name and their number.

    With `unreadable`, a folder's bad files are listed there and passed over.
    """
    if is_video_file(path):
        with opened_video(path) as video:
            for number, frame in enumerate(video.frames()):
                progress(video.share_before(frame), "Reading the video")
                yield f"{path.stem}_{number:06}", video.still(frame)
        return
    for done, source in enumerate(sources := images_at(path)):
        progress(done / len(sources), "Reading the images")
        try:
            yield source.name, read_image(source.path, source.name)
        except Refusal as refusal:
            if unreadable is None or len(unreadable) == len(sources) - 1:
                raise
            unreadable.append(refusal)


def filter_frames(source: Path, out: Path, filter: Filter, progress: Progress) -> None:
    if out.exists() and source.exists() and out.samefile(source):
        raise Refusal(f"{out} is the input itself. Choose another name for the output.")
    if is_video_file(source):
        with atomic_file(out) as scratch:
            filter_video(source, scratch, filter, progress)
    elif source.is_dir():
        _filter_folder(source, out, filter, progress)
    else:
        ((_, picture),) = pictures_at(source, progress)
        if not is_image(out.name) or (filter.synthetic and out.suffix.lower() in UNMARKABLE):
            raise Refusal(f"{out.name} must end in .png, .jpg, .tif or .webp, as it is an image.")
        with atomic_file(out) as scratch:
            write_image(filter.still(picture), scratch, filter.synthetic)


def filter_video(
    source: Path, out: Path, filter: Filter, progress: Progress, name: str = "", sound: bool = True
) -> None:
    """In constant memory, with every frame, its timing and the sound."""
    filter.forget()
    with (
        opened_video(source, name) as video,
        recording(out, video.rate, filter.synthetic, video if sound else None) as recorder,
    ):
        for frame in video.frames(recorder.add_sound if sound else None):
            progress(video.share_before(frame), "Converting")
            picture = filter.following(frame.picture)
            recorder.add(picture, frame.time_s, frame.duration_s, video.pixel_aspect(frame))


def _filter_folder(folder: Path, out: Path, filter: Filter, progress: Progress) -> None:
    """As PNG, so that a frame that the filter leaves alone loses nothing."""
    # An earlier result inside the folder is no input.
    inner = out.resolve() if folder.resolve() in out.resolve().parents else None
    sources = [each for each in images_at(folder) if inner not in each.path.resolve().parents]
    targets: dict[Path, Source] = {}
    for source in sources:
        if (other := targets.setdefault(Path(source.name).with_suffix(".png"), source)) != source:
            raise Refusal(f"{other.name} and {source.name} would get the same name. Rename one.")
    with atomic_folder(out) as scratch:
        for done, (target, source) in enumerate(targets.items()):
            progress(done / len(targets), "Converting")
            picture = filter.still(read_image(source.path, source.name))
            write_image(picture, scratch / target, filter.synthetic)
