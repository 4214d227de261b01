import numpy as np
import pytest

from inference.frames.filtering import Filter, filter_frames
from inference.frames.sampling import sampled
from inference.frames.video import opened_video
from inference.progress import silent
from inference.refusal import Refusal
from tests.support.frames import blotches, corners, image_bytes, quadrants, read_video, write_video


class Negative(Filter):
    synthetic = True

    def __init__(self):
        self.fresh_starts = []

    def apply(self, picture, before):
        self.fresh_starts.append(before is None)
        return 255 - picture


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".webm"])
def test_variable_timing_odd_size_and_sound_survive_a_filter(suffix, tmp_path):
    times_ms, picture = [0, 33, 50, 200, 217, 500, 900, 933], quadrants(97, 65)
    source = write_video(tmp_path / "in.mp4", [picture] * 8, times_ms, sound=True)
    filter_frames(source, tmp_path / f"out{suffix}", Negative(), silent)
    times, pictures, sound, _ = read_video(tmp_path / f"out{suffix}")
    assert np.subtract(times, times[0]).tolist() == times_ms
    assert pictures[3].shape == picture.shape
    assert np.abs(corners(pictures[3]) - corners(255 - picture)).max() < 8
    assert sound[5000:40_000].std() == pytest.approx(0.5 / 2**0.5, rel=0.35)
    assert b"Synthetic picture" in (tmp_path / f"out{suffix}").read_bytes()


@pytest.mark.parametrize("rotation", [90, 180, -90])
def test_a_rotated_video_comes_out_upright(rotation, tmp_path):
    """The matrix says how far to turn anticlockwise for display."""
    source = write_video(
        tmp_path / "in.mp4", [np.rot90(quadrants(), -rotation // 90)] * 2, rotation=rotation
    )
    with opened_video(source) as video:
        picture = next(video.frames()).picture
    assert picture.shape == quadrants().shape
    assert np.abs(corners(picture) - corners(quadrants())).max() < 8


def test_interlaced_video_loses_its_combs_and_no_frame(tmp_path):
    fields = np.zeros((12, 64, 128, 3), np.uint8)
    for number, field in enumerate(fields):
        field[:, 8 * number : 8 * number + 24] = 255
    woven = fields[::2].copy()
    woven[:, 1::2] = fields[1::2, 1::2]
    options = {"flags": "+ildct+ilme", "x264-params": "tff=1"}
    with opened_video(write_video(tmp_path / "in.mp4", list(woven), options=options)) as video:
        frames = list(video.frames())
    assert [round(1000 * frame.time_s) for frame in frames] == [0, 40, 80, 120, 160, 200]
    combs = [
        np.abs(np.diff(each.astype(int), axis=0)).mean() for each in (woven[3], frames[3].picture)
    ]
    assert combs[1] < combs[0] / 10


@pytest.mark.parametrize(
    ("name", "muxing"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})]
)
def test_a_truncated_video_is_refused_and_nothing_is_written(name, muxing, tmp_path):
    source = write_video(tmp_path / name, [blotches(seed) for seed in range(60)], **muxing)
    source.write_bytes(source.read_bytes()[: source.stat().st_size * 2 // 3])
    with pytest.raises(Refusal, match=f"{name} is cut short"):
        filter_frames(source, tmp_path / "out.mp4", Negative(), silent)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile other.mp4\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp4\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(text, tmp_path):
    write_video(tmp_path / "other.mp4", [quadrants()] * 2)
    (playlist := tmp_path / "list.mp4").write_text(text)
    with pytest.raises(Refusal, match="Playlists are not followed"):
        filter_frames(playlist, tmp_path / "out.mp4", Negative(), silent)


def test_samples_come_at_the_interval_singly_or_as_triplets(tmp_path):
    source = write_video(tmp_path / "in.mp4", [quadrants()] * 52)

    def numbers(*arguments):
        with opened_video(source) as video:
            return [
                [round(25 * frame.time_s) for frame in run] for run in sampled(video, *arguments)
            ]

    assert numbers(1) == [[0], [25], [50]]
    assert numbers(1, 3) == [[0, 1, 2], [25, 26, 27]]
    assert len(numbers(0)) == 52


def test_a_filters_state_is_dropped_at_a_cut_but_not_in_a_pan(tmp_path):
    pan = [np.roll(blotches(0, 256, 128), 2 * at, axis=1) for at in range(4)]
    source, negative = (
        write_video(tmp_path / "in.mp4", [*pan, *[blotches(1, 256, 128)] * 2]),
        Negative(),
    )
    filter_frames(source, tmp_path / "out.mp4", negative, silent)
    assert negative.fresh_starts == [True, False, False, False, True, False]


def test_a_folder_keeps_its_stems_and_its_input_is_never_overwritten(tmp_path):
    (folder := tmp_path / "in" / "deep").mkdir(parents=True)
    for name in "A.JPG", "._A.JPG", "b.png":
        (folder / name).write_bytes(image_bytes(quadrants()))
    filter_frames(tmp_path / "in", tmp_path / "out", Negative(), silent)
    assert sorted(path.name for path in (tmp_path / "out/deep").iterdir()) == ["A.png", "b.png"]
    with pytest.raises(Refusal, match="the input itself"):
        filter_frames(folder, folder, Negative(), silent)
