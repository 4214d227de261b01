"""A set of labelled scans, whatever its layout on disk."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from inference.refusal import Refusal
from inference.segmentation.plan import Plan
from inference.splits import Split, digest
from inference.volumes.formats.nifti import read_labels, read_nifti
from inference.volumes.volume import LabelMap, Volume

HOLD_OUT_EVERY, VALIDATE_EVERY = 6, 8
PSEUDONYM = re.compile(r"[0-9a-f]{16}")
"""As the site gives them. Unlike "patient 1", one means the same person in every dataset."""


@dataclass(frozen=True)
class Case:
    name: str
    patient: str
    scan_path: Path
    labels_path: Path
    labelled: frozenset[str]
    """Any other structure is hidden inside label 1, and neither learnt nor scored here."""

    split: Split | None = None

    def fingerprints(self, scan: Volume) -> set[str]:
        person = {digest(f"patient {self.patient}")} if PSEUDONYM.fullmatch(self.patient) else set()
        return {fingerprint(scan), *person}


@dataclass(frozen=True)
class Dataset:
    modality: Literal["CT", "MR"]
    structures: list[str]
    cases: list[Case]
    trust_label_headers: bool = True

    def read(self, case: Case) -> tuple[Volume, LabelMap]:
        """The scan and its labels on one canonical grid."""
        scan, labels = read_nifti(case.scan_path), read_labels(case.labels_path)
        if not self.trust_label_headers:
            labels = LabelMap(labels.voxels, scan.voxel_to_world)
        scan, labels = scan.canonical(), labels.canonical()
        if not scan.shares_grid_with(labels):
            raise Refusal(f"The labels of {case.name} are not on its scan's grid. Resample them.")
        if (highest := labels.voxels.max()) > len(self.structures):
            raise Refusal(
                f"{case.name} uses label {highest}, but the dataset names only "
                f"{', '.join(self.structures)}."
            )
        return scan, labels

    def check_fits(self, plan: Plan) -> None:
        """Refuse a model for which these scans or label numbers would mean something else."""
        pairs = zip(self.structures, plan.structures, strict=False)
        if self.modality != plan.modality or any(ours != theirs for ours, theirs in pairs):
            raise Refusal(
                f"The dataset is {self.modality} of {', '.join(self.structures)}, but the model "
                f"is for {plan.modality} of {', '.join(plan.structures)}."
            )

    def split(self, hold_out: str | None) -> dict[Split, list[Case]]:
        """No patient is in two. `hold_out` names the test patients, over any table."""
        patients = sorted({case.patient for case in self.cases})
        given = {case.patient: case.split for case in self.cases if case.split}
        if hold_out is not None or not given:
            held = set(patients[::HOLD_OUT_EVERY] if len(patients) > 1 else [])
            if hold_out is not None:
                held = {name.strip().casefold() for name in hold_out.split(",")} - {""}
            if unknown := held - set(patients):
                raise Refusal(f"No patient is called {', '.join(sorted(unknown))} in this dataset.")
            others = [patient for patient in patients if patient not in held]
            given = dict.fromkeys(others, Split.TRAIN) | dict.fromkeys(held, Split.TEST)
            given |= dict.fromkeys(others[VALIDATE_EVERY - 1 :: VALIDATE_EVERY], Split.VALIDATION)
        if Split.TRAIN not in given.values():
            raise Refusal("Every patient is held out, so none is left to train on.")
        return {
            each: [case for case in self.cases if given[case.patient] == each] for each in Split
        }


def fingerprint(scan: Volume) -> str:
    """Recognises a canonical scan again under any file name, and reveals nothing about it."""
    return digest(np.ascontiguousarray(scan.voxels[::4, ::4, ::4], dtype=np.float32).tobytes())
