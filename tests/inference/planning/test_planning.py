import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import ndimage

from inference.liver.measurements import measure
from inference.planning.assessment import assess
from inference.planning.cuts import Cuts
from inference.planning.liver import Liver
from inference.planning.specimen import Specimen
from inference.rendering.levels import masks_of
from inference.volumes.geometry import transform
from inference.volumes.structures import LIVER_STRUCTURES
from tests.support import shapes
from tests.support.shapes import AXES, CENTRE, LESION_AT, LESION_MM, LIVER_MM, ball_ml, cap_ml

HEALTHY_ML = ball_ml(LIVER_MM) - ball_ml(LESION_MM)
FINEST_MM = shapes.SPACING_MM.min()
directions = (
    st.tuples(*[st.floats(-1, 1)] * 3)
    .filter(lambda vector: np.linalg.norm(vector) > 0.1)
    .map(lambda vector: np.divide(vector, np.linalg.norm(vector)))
)


def liver_of(scan, labels):
    return Liver(labels, measure(scan, labels, LIVER_STRUCTURES, hounsfield=True))


@pytest.fixture(scope="module")
def liver():
    return liver_of(*shapes.known_shapes())


def plane(point, normal, piece=1):
    return {"point_ras_mm": tuple(point), "normal": tuple(normal), "piece": piece}


def cut(liver, *planes, margins=()):
    return assess(Specimen(liver, Cuts(planes=planes, margins=margins)))


@given(directions, st.floats(2, 15))
@example(AXES[:, 2], 5.0)
@example(AXES[:, 2], 6.2)
@example(-AXES[:, 0], 3.0)
def test_a_plane_at_any_slant_gives_the_true_remnant_and_margin(liver, normal, margin_mm):
    point = LESION_AT - (LESION_MM + margin_mm) * normal
    resection = cut(liver, plane(point, normal))
    remnant_ml = cap_ml((CENTRE - point) @ normal)
    assert resection.remnant.volume_ml == pytest.approx(remnant_ml, rel=0.01, abs=0.25)
    assert resection.remnant.percent == pytest.approx(100 * remnant_ml / HEALTHY_ML, abs=0.2)
    assert resection.remnant.percent + resection.resected.percent == pytest.approx(100, abs=0.011)
    voxel_along_normal_mm = np.linalg.norm(normal @ AXES * shapes.SPACING_MM)
    assert resection.smallest_margin_mm == pytest.approx(margin_mm, abs=voxel_along_normal_mm)


@pytest.mark.parametrize("margin_mm", [0, 5, 14])
def test_a_margin_is_a_ball_and_never_thinner_than_asked(liver, margin_mm):
    resection = cut(liver, margins=[{"lesion": 1, "mm": margin_mm}])
    remnant_ml = ball_ml(LIVER_MM) - ball_ml(LESION_MM + margin_mm)
    assert resection.remnant.volume_ml == pytest.approx(remnant_ml, rel=0.01)
    assert margin_mm <= resection.smallest_margin_mm <= margin_mm + FINEST_MM


def test_planes_of_one_piece_make_a_wedge_and_overlaps_count_once(liver):
    right, up = plane(CENTRE, [1, 0, 0]), plane(CENTRE, [0, 0, 3])
    wedge, both = cut(liver, right, up), cut(liver, right, {**up, "piece": 2})
    assert wedge.resected.volume_ml == pytest.approx(ball_ml(LIVER_MM) / 4, rel=0.01)
    assert both.remnant.volume_ml == pytest.approx(ball_ml(LIVER_MM) / 4, rel=0.01)
    assert (wedge.smallest_margin_mm, wedge.warnings) == (0, ["Lesion 1 is cut through."])
    # The second plane passes through the lesion, but only where the first has removed it anyway.
    assert both.smallest_margin_mm == pytest.approx(np.hypot(28, 9) - LESION_MM, abs=FINEST_MM)
    within = cut(liver, right, margins=[{"lesion": 1, "mm": 5}])
    assert within.remnant == cut(liver, right).remnant


def test_the_face_where_two_pieces_meet_is_no_cut(liver):
    outer = plane(LESION_AT - (LESION_MM + 6) * AXES[:, 0], AXES[:, 0])
    halves = [
        each
        for piece, side in ((1, 1), (2, -1))
        for each in ({**outer, "piece": piece}, plane(LESION_AT, side * AXES[:, 1], piece))
    ]
    whole, joined = cut(liver, outer), cut(liver, *halves)
    assert (joined.lesions, joined.vessel_cuts) == (whole.lesions, whole.vessel_cuts)


def test_a_cut_vessel_has_its_place_and_its_diameter_however_slanted_the_cut(liver):
    resection = cut(liver, plane(shapes.VEIN_AT, [-1, -0.6, 0.3]))
    (vessel,) = resection.vessel_cuts
    assert vessel.point_ras_mm == pytest.approx(shapes.VEIN_AT, abs=1)
    assert vessel.diameter_mm == pytest.approx(2 * shapes.VEIN_MM, abs=FINEST_MM)
    assert resection.warnings == ["Lesion 1 is left in the remnant."]
    assert resection.remnant.volume_ml - resection.remnant.lesion_free_ml == pytest.approx(
        ball_ml(LESION_MM), rel=0.02
    )
    assert cut(liver, plane(CENTRE, [0, 1, 0])).vessel_cuts == []


def test_part_of_a_liver_gives_no_shares():
    box = slice(0, 160), slice(0, 120), slice(0, 45)
    part = liver_of(*(each.cropped(box) for each in shapes.known_shapes()))
    remnant = cut(part, plane(CENTRE, [1, 0, 0])).remnant
    assert remnant.percent is None
    assert remnant.text.startswith("at least")


def test_a_hologram_shows_the_resected_part_on_its_own_side(liver):
    _, labels = shapes.known_shapes()
    resected = Specimen(liver, Cuts(planes=[plane(CENTRE, [1, 0, 0])])).as_labels(labels)
    masks = masks_of(labels.canonical(), nested=True, resected=resected)
    for channel, side in (0, -1), (3, 1):
        middle = ndimage.center_of_mass(masks.values[..., channel])[::-1]
        # The centroid of half a ball is three eighths of its radius from the flat face.
        expected = CENTRE + np.array([side * 3 / 8 * LIVER_MM, 0, 0])
        assert transform(masks.voxel_to_world, middle) == pytest.approx(expected, abs=0.5)
