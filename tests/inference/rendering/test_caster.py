import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from inference.rendering.camera import View, orbit
from inference.rendering.caster import RayCaster
from inference.rendering.look import BEST, Look, Quality
from inference.rendering.presets import PRESETS, Preset, presets_for
from inference.volumes.volume import LabelMap, Volume

AFFINE = np.array([[0, -1.5, 0, 60], [1, 0, 0, -50], [0, 0, 2, -60], [0, 0, 0, 1]])
POINTS = np.indices((101, 81, 61)).transpose(1, 2, 3, 0) @ AFFINE[:3, :3].T + AFFINE[:3, 3]
ORIGIN, SIDE = np.zeros(3), 200
FOCAL = SIDE / 2 / np.tan(np.radians(15))
BONE = Look(PRESETS["bone"])


def ball(centre, radius_mm):
    """Its surface is where the bone preset begins."""
    return (200 + 300 * (radius_mm - np.linalg.norm(POINTS - centre, axis=-1))).clip(-1000, 1400)


def scan_of(values):
    return Volume(np.rint(values).astype(np.int16), AFFINE, "CT")


def drawn(caster, look=BONE, views=None, quality=BEST):
    return caster.render(look, views or orbit(ORIGIN, 400, 1), (SIDE, SIDE), quality)[..., :3]


def disc(picture):
    """The column, row and radius of what is lit."""
    rows, columns = np.nonzero(picture.max(axis=2) > 12)
    return columns.mean() + 0.5, rows.mean() + 0.5, np.sqrt(len(rows) / np.pi)


@pytest.fixture(scope="module")
def off_centre():
    return RayCaster(scan_of(ball((25, 20, 15), 15)))


def test_a_ball_appears_where_and_as_large_as_calculated_and_not_mirrored(off_centre):
    scale = FOCAL / 380
    assert disc(drawn(off_centre)) == pytest.approx(
        (100 - 25 * scale, 100 - 15 * scale, 15 * scale), abs=0.7
    )
    from_the_left = disc(drawn(off_centre, views=orbit(ORIGIN, 400, 1, turn_degrees=90)))
    assert from_the_left[0] == pytest.approx(100 - 20 * FOCAL / 425, abs=0.7)


def test_stereo_pictures_differ_by_the_calculated_disparity(off_centre):
    left, right = np.hsplit(drawn(off_centre, views=orbit(ORIGIN, 400, 1, stereo=True)), 2)
    assert disc(left)[0] - disc(right)[0] == pytest.approx(
        FOCAL * 63 * (1 / 380 - 1 / 400), abs=0.3
    )


@given(turn=st.floats(-180, 180), rise=st.floats(-80, 80), level=st.integers(0, 1))
def test_a_ball_is_picked_on_its_surface_and_keeps_its_size_from_any_side(
    turn, rise, level, off_centre
):
    centre = np.array([25, 20, 15])
    views = orbit(centre, 300, 1, turn_degrees=turn, rise_degrees=rise)
    towards = (views[0].eye - centre) / 300
    assert off_centre.pick(BONE, View.along(views[0].eye, -towards)) == pytest.approx(
        centre + 15 * towards, abs=1
    )
    assert off_centre.pick(BONE, View.along(views[0].eye, towards)) is None
    assert disc(drawn(off_centre, views=views, quality=Quality(level))) == pytest.approx(
        (100, 100, 15 * FOCAL / 300), abs=1.5
    )


@pytest.mark.parametrize("quality", [BEST, Quality(), Quality(step_voxels=5)])
@pytest.mark.parametrize(
    ("eye_y", "planes", "path_mm"), [(400, (), 100), (400, ((0, 1, 0, 10),), 60), (-20, (), 30)]
)
def test_fog_dims_by_the_length_of_the_path_from_outside_cut_or_inside(
    eye_y, planes, path_mm, quality
):
    fog = Preset("Fog", True, ((-500, (1, 1, 1), 0), (500, (1, 1, 1), 0.02)))
    caster = RayCaster(scan_of(np.where(POINTS[..., 0] > 50, -1000, 100)))
    pixel = caster.render(
        Look(fog, planes=planes), [View.along((0, eye_y, 0), (0, -1, 0))], (1, 1), quality
    )
    assert pixel[0, 0, 0] == pytest.approx(255 * 0.8 * (1 - (1 - 0.012) ** path_mm), abs=2)


def plain_reference(scan, preset, view, side):
    """Tiny steps through everything, each one lit: no skipping, no tables, no early end."""
    v, u = (np.indices((side, side)).reshape(2, -1, 1) + 0.5) / side
    rays = view.corner + u * view.across + v * view.down
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    points = view.eye + np.arange(500, 1100, 0.4)[:, None, None] * rays
    to_voxel = np.linalg.inv(scan.voxel_to_world)

    def sample(at, beyond="constant"):
        voxels = np.moveaxis(at @ to_voxel[:3, :3].T + to_voxel[:3, 3], -1, 0)
        return map_coordinates(scan.voxels, voxels, float, order=1, mode=beyond, cval=-1000)

    values = sample(points)
    if preset.maximum:
        return np.interp(values.max(axis=0), (preset.low, preset.high), (0, 255)).reshape(
            side, side, 1
        )
    gradient = (
        np.stack(
            [
                sample(points + 2 * axis, "nearest") - sample(points - 2 * axis, "nearest")
                for axis in np.eye(3)
            ],
            -1,
        )
        / 4
    )
    strength = np.linalg.norm(gradient, axis=-1)
    facing = np.abs((gradient * rays).sum(axis=-1)) / (strength + 1e-9)
    surface = strength / (strength + (preset.high - preset.low) / 100)
    material = preset.at(values)
    lit = (
        material[..., :3] * (0.8 + surface * (0.75 * facing - 0.55))[..., None]
        + (0.2 * surface * facing**16)[..., None]
    )
    clear = np.exp(-0.4 * np.cumsum(material[..., 3], axis=0))
    return (
        (255 * (lit * -np.diff(clear, axis=0, prepend=1)[..., None]).sum(axis=0))
        .clip(0, 255)
        .reshape(side, side, 3)
    )


@pytest.mark.parametrize(
    "preset", presets_for(hounsfield=True).values(), ids=lambda preset: preset.title
)
def test_each_preset_agrees_with_a_plain_reference(preset, small_abdomen):
    caster = RayCaster(small_abdomen[0])
    views = orbit(caster.centre, 800, 1, turn_degrees=30, rise_degrees=-10)
    expected = plain_reference(small_abdomen[0], preset, views[0], 36)
    picture = caster.render(Look(preset), views, (36, 36), BEST)[..., :3]
    assert np.abs(picture - expected).mean() < 0.1 * expected.mean()


def test_each_structure_can_be_switched_and_shows_inside_the_whole():
    labels = (ball(ORIGIN, 35) > 200).astype(np.uint8)
    labels[ball((15, 0, 0), 9) > 200], labels[ball((-15, 0, 0), 9) > 200] = 2, 3
    caster = RayCaster(scan_of(ball(ORIGIN, 1)), LabelMap(labels, AFFINE))

    def only(*shown):
        return drawn(
            caster,
            Look(BONE.preset, show_scan=False, hidden_labels=frozenset({1, 2, 3} - {*shown})),
        )

    scale = FOCAL / 400
    for label, expected in (
        (1, (100, 100, 35 * scale)),
        (2, (100 - 15 * scale, 100, 9 * scale)),
        (3, (100 + 15 * scale, 100, 9 * scale)),
    ):
        assert disc(only(label)) == pytest.approx(expected, abs=1.2)
    assert not only().any()
    yellow, blue = only(1, 2, 3)[100, [86, 114]].astype(int)
    assert yellow[1] > yellow[2] + 60
    assert blue[2] > blue[0]


def test_a_volume_too_large_for_the_card_is_shown_coarser_and_says_so(off_centre):
    small = RayCaster(scan_of(ball((25, 20, 15), 15)), memory_bytes=400_000)
    assert "too large" in small.notes[0]
    assert off_centre.notes == []
    assert disc(drawn(small)) == pytest.approx(disc(drawn(off_centre)), abs=1)


def test_an_mr_is_drawn_whatever_its_scale():
    values = ball(ORIGIN, 30) + 1000
    pictures = [
        drawn(RayCaster(Volume(values * gain, AFFINE, "MR")), Look(PRESETS["mr"]))
        for gain in (1e-3, 50)
    ]
    assert np.abs(pictures[0].astype(int) - pictures[1]).max() < 10
    assert disc(pictures[0])[:2] == pytest.approx((100, 100), abs=0.5)
