"""cases.csv: which scans are one patient's, what each has labelled, and perhaps its split."""

import re
from dataclasses import replace
from pathlib import Path

from inference.refusal import Refusal
from inference.segmentation.datasets.dataset import Case, Dataset
from inference.splits import parse_split
from inference.tables import Row, keyed, read_table

COLUMNS = ("case", "patient", "labelled", "split")


def apply_case_table(dataset: Dataset, path: Path) -> Dataset:
    found = read_table(path, COLUMNS[:2])
    rows = keyed(({c: row[c] for c in COLUMNS if c in row} for row in found), "case", path.name)
    # Guessing here could put one patient on both sides of the split.
    if unlisted := [case.name for case in dataset.cases if case.name not in rows]:
        raise Refusal(f"{path.name} has no row for {', '.join(unlisted[:5])}. Add one per case.")
    cases = [_described(case, rows[case.name], dataset.structures) for case in dataset.cases]
    splits = {case.patient: case.split for case in cases}
    if torn := [case.patient for case in cases if case.split != splits[case.patient]]:
        raise Refusal(f"{path.name} puts the scans of {torn[0]} in different splits. Choose one.")
    return replace(dataset, cases=cases)


def _described(case: Case, row: Row, structures: list[str]) -> Case:
    if empty := [column for column, value in row.items() if not value]:
        raise Refusal(f'cases.csv leaves "{empty[0]}" empty for {case.name}. Fill it in.')
    labelled = case.labelled
    if "labelled" in row:
        labelled = frozenset(re.split(r"\s*[+,;]\s*", row["labelled"].lower()))
    if structures[0] not in labelled or not labelled <= set(structures):
        raise Refusal(
            f'cases.csv says "{row["labelled"]}" is labelled in {case.name}. Write '
            f"{structures[0]} and any of its parts, joined by +, such as {'+'.join(structures)}."
        )
    split = parse_split(row["split"], case.name) if "split" in row else None
    return replace(case, patient=row["patient"].casefold(), labelled=labelled, split=split)
