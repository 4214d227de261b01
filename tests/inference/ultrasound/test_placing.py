import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.export.clips import write_clip
from inference.progress import silent
from inference.refusal import Refusal
from inference.samples.echoes import disturbance
from inference.ultrasound.despeckling import despeckled
from inference.ultrasound.features import CELL_MM, lesions_shown, vessels_shown, without_shadows
from inference.ultrasound.landmarks import Landmark, aligned
from inference.ultrasound.overlay import overlays
from inference.ultrasound.placing import place
from inference.ultrasound.sample import WINDOW, examination_of, simulated_clip
from inference.volumes.geometry import transform
from tests.support.ultrasound import rigid
from webapp.cli.ultrasound import LANDMARK_COLUMNS
from webapp.cli.ultrasound import place as place_command

PIXELS = np.array([(230, 300, 0), (410, 240, 0), (350, 400, 0), (320, 120, 0)])


@pytest.fixture(scope="module")
def still(abdomen):
    return simulated_clip("still", examination_of(*abdomen), [WINDOW])


def clicked(pose, error):
    points = transform(error @ pose, PIXELS)
    return [
        Landmark(frame=0, pixel=at[:2], point_ras_mm=p)
        for at, p in zip(PIXELS, points, strict=True)
    ]


@pytest.mark.parametrize("calibrated", [True, False])
def test_rough_landmarks_place_a_frame_and_the_lesion_is_drawn_round(calibrated, still, abdomen):
    truth, (scan, labels) = still.poses[0], abdomen
    error = disturbance(transform(truth, PIXELS).mean(axis=0), 12, 8, np.random.default_rng(0))
    clip = replace(still, poses=(), regions=still.regions if calibrated else ())
    placed = place(clip, scan, clicked(truth, error))
    gaps_mm = transform(placed.poses[0], PIXELS) - transform(truth, PIXELS)
    assert np.linalg.norm(gaps_mm, axis=1).mean() < 3
    (overlay,) = overlays(despeckled(clip), placed.poses, scan, labels, silent)
    for origin in "ct", "ultrasound":
        lesions = [
            each.points for each in overlay.outlines if (each.origin, each.label) == (origin, 2)
        ]
        outline = transform(
            truth, np.pad(max(lesions, key=lambda p: np.ptp(p, axis=0).sum()), [(0, 0), (0, 1)])
        )
        assert np.linalg.norm(outline - (92, -12, 22), axis=1).mean() == pytest.approx(19, abs=2)


def test_the_command_draws_nothing_for_landmarks_that_are_wrong(still, abdomen_files, tmp_path):
    write_clip(still, tmp_path / "still.dcm", "Simulated")
    pairs = clicked(still.poses[0], rigid((0, 0, 0), (-70, 0, -50)))
    rows = [LANDMARK_COLUMNS, *([0, *each.pixel, *each.point_ras_mm] for each in pairs)]
    (table := tmp_path / "pairs.csv").write_text("\n".join(",".join(map(str, r)) for r in rows))
    place_command(tmp_path / "still.dcm", abdomen_files[0], tmp_path / "out", table)
    (written,) = (tmp_path / "out").iterdir()
    report = json.loads(written.read_text())
    assert report["fit"]["doubts"]
    assert report["frames"] == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda pairs: pairs[:2], "Give 3 to"),
        (lambda pairs: [pairs[0]] * 3, "on one line"),
        (lambda pairs: [each.model_copy(update={"frame": 4}) for each in pairs], "no frame 4"),
        (lambda pairs: [each.model_copy(update={"pixel": (900, 1)}) for each in pairs], "outside"),
    ],
)
def test_landmarks_that_settle_nothing_are_refused(change, cause, still, abdomen):
    with pytest.raises(Refusal, match=cause):
        place(replace(still, poses=()), abdomen[0], change(clicked(still.poses[0], np.eye(4))))


@given(st.tuples(*[st.floats(-1.8, 1.8)] * 3), st.floats(0.1, 0.9))
def test_three_points_in_a_plane_give_the_pose_and_never_its_mirror_image(turn, scale):
    pose = rigid(turn, (30, -80, 400))
    found, found_scale = aligned(PIXELS[:3], transform(pose, scale * PIXELS[:3]), free_scale=True)
    assert found_scale == pytest.approx(scale)
    assert found == pytest.approx(pose, abs=1e-6)


def test_outlines_follow_the_ultrasound_and_pass_over_shadows_and_unseen_lesions():
    y, x = np.indices((160, 160)) * CELL_MM

    def disc(across, down, radius):
        return np.hypot(x - across, y - down) < radius

    liver, shadow = (np.abs(x - 60) < 55) & (np.abs(y - 60) < 55), (np.abs(x - 100) < 5) & (y > 20)
    mass, vein = disc(32, 31, 10), disc(60, 80, 4)
    echoes = np.select([mass, vein, shadow, liver], [130, 20, 25, 90]).astype(np.float32)
    in_ct, none = disc(30, 30, 9) | disc(30, 90, 9) | disc(104, 60, 8), np.zeros_like(liver)
    echoes = without_shadows(echoes, liver)
    assert (lesions_shown(echoes, liver, in_ct) ^ mass).sum() < 0.05 * mass.sum()
    assert (vessels_shown(echoes, liver, in_ct, none) == vein).all()
