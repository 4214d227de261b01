"""cases.csv: which scans are one patient's, and which structures each has labelled."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

from inference.refusal import Refusal
from inference.segmentation.datasets.dataset import Case, Dataset

COLUMNS = ("case", "patient", "labelled")


def apply_case_table(dataset: Dataset, path: Path) -> Dataset:
    rows: dict[str, dict[str, str]] = {}
    for row in _read_rows(path):
        if rows.setdefault(row["case"], row) != row:
            raise Refusal(f"{path.name} has two different rows for {row['case']}. Keep one.")
    # Guessing here could put one patient on both sides of the split.
    if unlisted := [case.name for case in dataset.cases if case.name not in rows]:
        raise Refusal(f"{path.name} has no row for {', '.join(unlisted[:5])}. Add one per case.")
    cases = [_described(case, rows[case.name], dataset.structures) for case in dataset.cases]
    return replace(dataset, cases=cases)


def _described(case: Case, row: dict[str, str], structures: list[str]) -> Case:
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
    return replace(case, patient=row["patient"].casefold(), labelled=labelled)


def _read_rows(path: Path) -> list[dict[str, str]]:
    """The known columns of each row below the header, which is the first row to name them."""
    try:
        text = path.read_text("utf-8-sig")
        for delimiter in ",;\t":
            lines = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for cells in lines:
                header = [cell.strip().lower().replace("labeled", "labelled") for cell in cells]
                if "case" in header and "patient" in header:
                    return [_row(header, cells) for cells in lines if "".join(cells).strip()]
    except (UnicodeDecodeError, csv.Error) as error:
        raise Refusal(f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    raise Refusal(f'{path.name} needs a header row with the columns "case" and "patient".')


def _row(header: list[str], cells: list[str]) -> dict[str, str]:
    values = dict(zip(header, cells, strict=False))
    return {column: values.get(column, "").strip() for column in COLUMNS if column in header}
