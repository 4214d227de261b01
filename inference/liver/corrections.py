"""A person's changes to labels: strokes of a brush, and verdicts on lesions."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from inference.liver.lesions import largest_first, pieces_for
from inference.liver.measurements import CUT, measure
from inference.liver.report import Report
from inference.refusal import Refusal
from inference.volumes.structures import LESION, LIVER, LIVER_STRUCTURES, is_liver
from inference.volumes.volume import LabelMap, Volume

Index = Annotated[int, Field(ge=0, lt=1 << 20)]
Run = tuple[Index, Index, Index, Index]
"""Column from the patient's right, row from the front, slice from the feet, and length."""


class Edit(BaseModel, frozen=True, extra="forbid"):
    """Gives `label` to the voxels of `runs`: each a column, row, slice and length in columns.

    With a `verdict` on a `lesion`, too. A rejection with no runs makes the whole lesion liver.
    """

    label: int = Field(LIVER, ge=0, le=255)
    runs: list[Run] = []
    verdict: Literal["accept", "reject"] | None = None
    lesion: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _verdict_is_on_a_lesion(self) -> Self:
        if (self.verdict is None) != (self.lesion is None):
            raise ValueError("a verdict and a lesion go together")
        return self


def paintable(report: Report) -> list[str]:
    return LIVER_STRUCTURES if is_liver(report.structures) else report.structures


def check_edits(edits: Sequence[Edit], report: Report, size: Sequence[int]) -> None:
    columns, rows, slices = size
    for edit in edits:
        if edit.label > len(paintable(report)):
            raise Refusal(f"There is no label {edit.label} in this segmentation.")
        if (edit.lesion or 0) > len(report.lesions):
            raise Refusal(f"There is no lesion {edit.lesion} in this version.")
        if any(i + n > columns or j >= rows or k >= slices for i, j, k, n in edit.runs):
            raise Refusal(f"An edit lies outside the scan's {columns}×{rows}×{slices} voxels.")


def correct(
    scan: Volume, labels: LabelMap, report: Report, edits: Sequence[Edit], by: str, hounsfield: bool
) -> Report:
    """Changes `labels`, of which `report` was made, and measures them again."""
    grid = labels.canonical()
    originals = pieces_for(report.lesions, grid)
    verdicts = {each.number: "accept" for each in report.lesions if each.accepted}
    displayed = grid.voxels[::-1, ::-1]
    for edit in edits:
        for i, j, k, length in edit.runs:
            displayed[i : i + length, j, k] = edit.label
        if edit.lesion and edit.verdict:
            verdicts[edit.lesion], piece = edit.verdict, originals[edit.lesion - 1]
            if edit.verdict == "reject" and not edit.runs:
                around = grid.voxels[piece.box]
                around[piece.mask & (around == LESION)] = LIVER
    if not grid.voxels.any():
        raise Refusal("These edits leave nothing labelled.")

    painted = {edit.label for edit in edits if edit.runs}
    structures = paintable(report)[: max([len(report.structures), *painted])]
    drawn = {name for label, name in enumerate(structures, start=1) if label in painted}
    measured = measure(
        scan,
        labels,
        structures,
        hounsfield=hounsfield,
        model=report.model,
        not_assessed={name: why for name, why in report.not_assessed.items() if name not in drawn},
        recall=report.lesion_recall,
        warnings=[each for each in report.warnings if each not in scan.notes and CUT not in each],
    )

    # A lesion counts as accepted unless it holds voxels that nobody has drawn or confirmed.
    doubtful = np.zeros(grid.shape, bool)
    for number, piece in enumerate(originals, start=1):
        if verdicts.get(number) != "accept":
            doubtful[piece.box] |= piece.mask
    lesions = [
        lesion.model_copy(update={"accepted": not doubtful[piece.box][piece.mask].any()})
        for lesion, piece in zip(measured.lesions, largest_first(grid), strict=False)
    ]
    return measured.model_copy(
        update={
            "lesions": lesions,
            "corrected_by": list(dict.fromkeys([*report.corrected_by, by])),
            "rejected_lesions": report.rejected_lesions + list(verdicts.values()).count("reject"),
        }
    )
