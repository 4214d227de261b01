"""Storing and loading segmentations."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from django.db.models import Max

from inference.liver.report import Report
from inference.volumes.formats.nifti import read_labels, write_nifti
from inference.volumes.volume import LabelMap, Volume
from webapp.accounts.models import User
from webapp.core.storage import local_file
from webapp.jobs.work import Work
from webapp.studies.models import Segmentation, Series
from webapp.studies.stored_volume import StoredVolume, as_displayed, packed


def volume_of(series: Series) -> Volume:
    return StoredVolume.model_validate(series.volume).load()


def labels_of(segmentation: Segmentation, scratch: Path) -> LabelMap:
    stored = StoredVolume.model_validate(segmentation.series.volume)
    labels = read_labels(local_file([str(segmentation.labels.name)], scratch))
    if segmentation.outdated or stored.display.oriented:
        return labels
    # A file cannot hold a place without claiming an orientation.
    return replace(labels, voxel_to_world=np.array(stored.voxel_to_world), oriented=False)


def draft_version(
    labels: LabelMap, report: Report, author: User | None, work: Work
) -> Segmentation:
    """Its files are stored, but it is no row until `add_version`."""
    path = work.scratch / "labels.nii.gz"
    write_nifti(labels, path)
    return Segmentation(
        team_id=work.job.team_id,
        author=author,
        labels=work.store(path),
        overlay=work.store(packed(as_displayed(labels))),
        report=report.model_dump(mode="json"),
    )


def add_version(draft: Segmentation, series: Series) -> Segmentation:
    """`series` is the row as it stood when the labels were made. Call in a transaction."""
    latest = series.segmentations.aggregate(latest=Max("version"))["latest"]
    draft.series, draft.revision, draft.version = series, series.revision, (latest or 0) + 1
    draft.save()
    return draft
