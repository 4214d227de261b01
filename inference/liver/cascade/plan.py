"""A cascade's grids and values, as stored in its card. Importable without torch."""

import math
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from inference.models.card import ModelCard


def _rising(window: tuple[float, float]) -> tuple[float, float]:
    if window[0] >= window[1]:
        raise ValueError("the lower value must come first")
    return window


WindowHu = Annotated[tuple[float, float], AfterValidator(_rising)]
Step = Annotated[float, Field(ge=0.4, le=20)]
Spacing = tuple[Step, Step, Step]
Narrowing = Annotated[int, Field(ge=1, le=16)]
Weight = Annotated[float, Field(ge=0, le=1e6)]
Sigma = Annotated[float, Field(ge=0.01, le=1000)]


class Kernels(BaseModel, frozen=True):
    """The parameters of equation 3.3. Intensities run from 0 to 1."""

    smoothness: Weight
    """w_pos times the voxels that its kernel covers, so that it means the same on any grid."""

    appearance: Weight
    """The same for w_bil."""

    sigma_pos_mm: Sigma
    sigma_bil_mm: Sigma
    sigma_int: Sigma

    def weights(self, voxel_mm3: float) -> tuple[float, float]:
        """w_pos and w_bil."""
        pos, bil = (
            max(math.tau**1.5 * sigma**3 / voxel_mm3, 1)
            for sigma in (self.sigma_pos_mm, self.sigma_bil_mm)
        )
        return self.smoothness / pos, self.appearance / bil


class Ours(BaseModel, frozen=True, allow_inf_nan=False):
    """What the thesis leaves out. Thresholds are logits, so 0 is a probability of a half.

    The balanced loss favours the rare class, which is why the networks' thresholds lie above that.
    """

    chosen_on_scans: int = 0
    liver_threshold: float = 3
    kept_sigmas: float = Field(4, gt=0)
    """Slices further than this from the middle of the Gaussian are dropped."""

    lesion_threshold: float = 1.5
    detector_threshold: float = -2
    liver_field: Kernels = Kernels(
        smoothness=2, appearance=2, sigma_pos_mm=3, sigma_bil_mm=20, sigma_int=0.1
    )
    lesion_field: Kernels = Kernels(
        smoothness=2, appearance=0.5, sigma_pos_mm=1.5, sigma_bil_mm=5, sigma_int=0.1
    )


class CascadePlan(BaseModel, frozen=True, allow_inf_nan=False):
    window_hu: WindowHu
    liver_mm: Spacing
    lesion_mm: Spacing
    narrowing: Narrowing
    ours: Ours = Ours()

    @classmethod
    def of(cls, card: ModelCard) -> "CascadePlan":
        return card.architecture_for(cls, "cascade")
