"""Plans are measured in the web process, as a job could not follow a moving hand."""

from functools import lru_cache

import numpy as np

from inference.liver.report import Report
from inference.planning.cuts import Cuts
from inference.planning.liver import Liver
from inference.planning.specimen import Specimen
from inference.volumes.geometry import transform
from webapp.studies.models import Segmentation
from webapp.studies.stored_volume import Display


def specimen_of(segmentation: Segmentation, cuts: Cuts) -> Specimen:
    return Specimen(_liver_of(segmentation), cuts)


def margins_as_displayed(specimen: Specimen, segmentation: Segmentation) -> list[list[int]]:
    """The margins' voxels, as runs like an edit's."""
    runs = np.concatenate([np.empty((0, 4), int), *(each.runs for each in specimen.envelopes)])
    to_display = np.linalg.inv(_display(segmentation).voxel_to_world)
    # The display's columns run the other way, so a run begins at its last voxel.
    lasts = runs[:, :3] + np.outer(runs[:, 3] - 1, [1, 0, 0])
    firsts = np.rint(transform(to_display @ specimen.liver.labels.voxel_to_world, lasts))
    displayed: list[list[int]] = np.column_stack([firsts, runs[:, 3]]).astype(int).tolist()
    return displayed


@lru_cache(maxsize=4)
def _liver_of(segmentation: Segmentation) -> Liver:
    """A version never changes, so this is never stale."""
    labels = _display(segmentation).labelled_slices(str(segmentation.overlay.name))
    return Liver(labels, Report(**segmentation.report))


def _display(segmentation: Segmentation) -> Display:
    return Display(**segmentation.series.volume["display"])
