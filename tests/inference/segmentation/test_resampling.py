import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from inference.segmentation.resampling import Axis, resample, respaced


@given(steps=st.tuples(*[st.floats(0.5, 4)] * 3), new_mm=st.floats(0.5, 4))
def test_a_ramp_keeps_its_value_at_every_place(steps, new_mm):
    def ramp(axes):
        z, y, x = torch.meshgrid(*(axis.positions_mm.float() for axis in axes), indexing="ij")
        return z + 2 * y - 3 * x

    source = [Axis(5, step, round(60 / step)) for step in steps]
    target = [axis[axis.covering(15, 45)] for axis in respaced(source, new_mm)]
    an_eighth_of_a_voxel = np.dot(steps, [1, 2, 3]) / 8
    assert torch.allclose(
        resample(ramp(source), source, target), ramp(target), atol=an_eighth_of_a_voxel
    )


def test_going_coarser_averages_and_does_not_alias():
    source = [Axis(0, 1, 8), Axis(0, 1, 8), Axis(0, 1, 40)]
    stripes = torch.from_numpy(np.indices((8, 8, 40))[2] % 2).float()
    assert torch.allclose(resample(stripes, source, respaced(source, 4)), torch.tensor(0.5))
