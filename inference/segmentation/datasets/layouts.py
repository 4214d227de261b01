"""Recognise a dataset's folder: nnU-Net's, the Decathlon's, LiTS's, or a folder per case."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from inference.refusal import Refusal
from inference.segmentation.datasets.case_table import apply_case_table
from inference.segmentation.datasets.dataset import Case, Dataset
from inference.segmentation.datasets.description import read_description
from inference.volumes.structures import LIVER_STRUCTURES

NIFTI_NAME = re.compile(r"([^.].*)\.nii(\.gz)?", re.IGNORECASE)

Pairs = dict[str, tuple[Path, Path | None]]
"""Each case's scan and labels, by the case's name."""


def open_dataset(folder: Path) -> Dataset:
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder.")
    dataset = _described(folder) or _lits(folder) or _folder_per_case(folder)
    if dataset is None:
        raise Refusal(
            f"{folder} holds no labelled scans in a known layout: dataset.json with imagesTr and "
            "labelsTr; volume-N.nii with segmentation-N.nii; or a folder per case with "
            "ct.nii.gz and labels.nii.gz."
        )
    table = folder / "cases.csv"
    return apply_case_table(dataset, table) if table.exists() else dataset


def _described(folder: Path) -> Dataset | None:
    """nnU-Net and the Decathlon, which differ in dataset.json and in the channel suffix."""
    if not (folder / "dataset.json").exists():
        return None
    modality, structures = read_description(folder / "dataset.json")
    labels = _by_stem(folder.glob("labelsTr/*"))
    pairs: Pairs = {}
    for stem, scan in _by_stem(folder.glob("imagesTr/*")).items():
        name = stem if stem in labels else stem.removesuffix("_0000")
        pairs[name] = scan, labels.get(name)
    return _dataset(modality, structures, pairs)


def _lits(folder: Path) -> Dataset | None:
    labels = _by_stem(folder.rglob("segmentation-*"))
    pairs: Pairs = {
        stem: (scan, labels.get(stem.replace("volume-", "segmentation-")))
        for stem, scan in _by_stem(folder.rglob("volume-*")).items()
    }
    dataset = _dataset("CT", LIVER_STRUCTURES[:2], pairs)
    # LiTS pairs voxels by index, and some of its label files have headers unlike their scans'.
    return dataset and replace(dataset, trust_label_headers=False)


def _folder_per_case(folder: Path) -> Dataset | None:
    pairs: Pairs = {}
    for case in folder.iterdir():
        if "ct" in (files := _by_stem(case.glob("*"))):
            pairs[case.name] = files["ct"], files.get("labels")
    return _dataset("CT", LIVER_STRUCTURES, pairs)


def _by_stem(paths: Iterable[Path]) -> dict[str, Path]:
    return {match[1]: path for path in paths if (match := NIFTI_NAME.fullmatch(path.name))}


def _dataset(modality: Literal["CT", "MR"], structures: list[str], pairs: Pairs) -> Dataset | None:
    cases = []
    for name, (scan, labels) in sorted(pairs.items()):
        if labels is None:
            raise Refusal(f"{name} has a scan but no labels. Add them, or move the scan away.")
        cases.append(Case(name, name.casefold(), scan, labels, frozenset(structures)))
    return Dataset(modality, structures, cases) if cases else None
