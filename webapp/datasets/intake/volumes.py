"""Labelled scans, from a folder or from approved segmentations."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from uuid import uuid4

from inference.evaluation.pictures import overview
from inference.progress import Progress
from inference.refusal import Refusal
from inference.segmentation.datasets.dataset import fingerprint
from inference.segmentation.datasets.layouts import open_dataset
from inference.splits import digest
from inference.volumes.formats.nifti import write_nifti
from inference.volumes.hounsfield import in_hounsfield_units
from inference.volumes.volume import LabelMap, Volume
from webapp.audit.jobs import record_export
from webapp.datasets.drafts import Draft, Incoming
from webapp.datasets.folders import link_into
from webapp.datasets.models import Item, pseudonym
from webapp.studies.models import Segmentation
from webapp.studies.versions import labels_of, volume_of


def add_folder(draft: Draft, files: dict[str, Path], origin: str, progress: Progress) -> None:
    link_into(folder := draft.work.scratch / "volumes", files)
    # People upload the folder itself, or zip it.
    while (
        len(inside := list(folder.iterdir())) == 1
        and inside[0].is_dir()
        and not list(inside[0].glob("ct.nii*"))
    ):
        folder = inside[0]
    try:
        dataset = open_dataset(folder)
    except Refusal as refusal:
        raise Refusal(str(refusal).replace(str(folder), "The upload")) from refusal
    _check_fits(draft, dataset.modality, dataset.structures)

    def cases() -> Iterator[Incoming]:
        for done, case in enumerate(dataset.cases):
            progress(done / len(dataset.cases), "Reading the scans")
            try:
                scan, labels = dataset.read(case)
            except Refusal as refusal:
                draft.leave_out(case.name, str(refusal))
                continue
            incoming = _incoming(
                scan, labels, dataset.modality, dataset.structures, case.labelled, draft
            )
            incoming.item.name, incoming.item.group = case.name, case.patient
            incoming.entry = {"split": case.split} if case.split else {}
            yield incoming

    draft.add_source(cases(), name="Scans", origin=origin)


def add_approved(draft: Draft, segmentations: Sequence[Segmentation], progress: Progress) -> None:
    """Only voxels and their geometry leave the study, under names that only this site can match."""
    for done, segmentation in enumerate(segmentations):
        progress(done / len(segmentations), "Removing identities")
        series, report = segmentation.series, segmentation.report
        name, version = f"scan-{pseudonym(series.pk)}", pseudonym(segmentation.pk)
        earlier = Item.objects.filter(source__dataset=draft.dataset, name=name)
        earlier_held = [item for item in earlier if item.pk in draft.entries]
        if any(item.facts.get("approval") == version for item in earlier_held):
            continue
        scan = volume_of(series).canonical()
        labels = labels_of(segmentation, draft.work.scratch).canonical()
        modality = "CT" if in_hounsfield_units(scan) else "MR"
        try:
            _check_fits(draft, modality, report["structures"])
        except Refusal as refusal:
            draft.leave_out(name, str(refusal))
            continue
        for item in earlier_held:
            draft.drop(item)
        labelled = set(report["structures"]) - set(report["not_assessed"])
        incoming = _incoming(scan, labels, modality, report["structures"], labelled, draft)
        incoming.item.name, incoming.item.group = name, pseudonym(series.study.patient_id)
        incoming.item.facts["approval"] = version
        origin = "Approved by a clinician, and de-identified"
        draft.add_source([incoming], name=name, origin=origin, synthetic=series.study.synthetic)
        record_export(draft.work.job, series)


def _check_fits(draft: Draft, modality: str, structures: list[str]) -> None:
    """Label numbers must mean the same throughout. One set may name fewer than another."""
    for facts in Item.objects.filter(pk__in=list(draft.entries)[:50]).values_list(
        "facts", flat=True
    ):
        if facts["modality"] != modality or any(
            a != b for a, b in zip(facts["structures"], structures, strict=False)
        ):
            raise Refusal(
                f"This is {modality} of {', '.join(structures)}, but the dataset holds "
                f"{facts['modality']} of {', '.join(facts['structures'])}."
            )


def _incoming(
    scan: Volume,
    labels: LabelMap,
    modality: str,
    structures: list[str],
    labelled: set[str] | frozenset[str],
    draft: Draft,
) -> Incoming:
    contents: dict[str, tuple[bytes | Path, str]] = {}
    for role, grid in ("scan", scan), ("labels", labels):
        write_nifti(grid, path := draft.work.scratch / f"{uuid4().hex}.nii.gz")
        contents[role] = path, ".nii.gz"
    facts = {
        "modality": modality,
        "structures": structures,
        "labelled": [s for s in structures if s in labelled],
    }
    own = digest(fingerprint(scan) + digest(labels.voxels.tobytes()))
    return Incoming.of(overview(scan, labels, modality), contents, digest=own, facts=facts)
