"""Commands that plan a resection and write a report, with no database and no server."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from inference.atomic import atomic_file
from inference.refusal import Refusal
from webapp.cli.scans import ScanPath, Series
from webapp.cli.terminal import progress_bar

Labels = Annotated[
    Path, Argument(help="The folder that `viscera segment` wrote, or NIfTI or DICOM SEG labels")
]
PLANE_FORM, MARGIN_FORM = "X,Y,Z,NX,NY,NZ[,PIECE]", "LESION,MM"


def plan(
    scan: ScanPath,
    labels: Labels,
    out: Annotated[Path, Option("--out", "-o", help="The JSON file to write")],
    plane: Annotated[
        list[str] | None,
        Option(
            metavar=PLANE_FORM,
            help="A point in RAS mm, and a normal towards what is removed. Planes bound one "
            "piece together, unless they are given different piece numbers",
        ),
    ] = None,
    margin: Annotated[
        list[str] | None, Option(metavar=MARGIN_FORM, help="Remove a lesion with a margin")
    ] = None,
    series: Series = None,
) -> None:
    """Measure a liver resection: the remnant, the margins and the vessels that are cut."""
    from inference.planning.cuts import Cuts
    from inference.planning.figures import GEOMETRY_ONLY, PlanFile
    from inference.planning.parsing import parse
    from inference.reporting.files import read_case

    _check_output(out, [".json"], labels)
    planes = [_numbers(each, PLANE_FORM, 6, 7) for each in plane or []]
    margins = [_numbers(each, MARGIN_FORM, 2) for each in margin or []]
    if not planes and not margins:
        raise Refusal(f"Give at least one --plane={PLANE_FORM} or --margin={MARGIN_FORM}.")
    given = {
        "planes": [{"point_ras_mm": p[:3], "normal": p[3:6], "piece": [*p, 1][6]} for p in planes],
        "margins": [{"lesion": lesion, "mm": mm} for lesion, mm in margins],
    }
    cuts = parse(Cuts, json.dumps(given), "The plan")
    with progress_bar() as progress:
        progress(0, "Reading the scan")
        case, _, _ = read_case(scan, labels, series, cuts)
    assert case.plan
    with atomic_file(out) as scratch:
        saved = PlanFile(cuts=cuts, resection=case.plan.resection)
        scratch.write_text(saved.model_dump_json(indent=2), "utf-8")
    print(*case.plan.resection.summary(), "", GEOMETRY_ONLY, *case.report.remarks(), sep="\n")


def report(
    scan: ScanPath,
    labels: Labels,
    out: Annotated[Path, Option("--out", "-o", help="The .pdf or .csv file to write")],
    plan: Annotated[Path | None, Option(help="A file from `viscera plan`")] = None,
    series: Series = None,
) -> None:
    """Write a report: volumes, lesions, pictures and a plan, if there is one."""
    from inference.planning.figures import PlanFile
    from inference.planning.parsing import parse
    from inference.reporting.files import read_case

    _check_output(out, [".pdf", ".csv"], labels)
    saved = parse(PlanFile, plan.read_bytes(), plan.name) if plan else None
    with progress_bar() as progress:
        progress(0, "Reading the scan")
        case, volume, label_map = read_case(scan, labels, series, saved.cuts if saved else None)
        if saved and case.plan and saved.resection.remnant != case.plan.resection.remnant:
            raise Refusal("The plan was made on other labels. Make it again with `viscera plan`.")
        progress(0.5, "Writing")
        with atomic_file(out) as scratch:
            if out.suffix.lower() == ".pdf":
                from inference.reporting.pdf import write_pdf

                write_pdf(case, volume, label_map, scratch)
            else:
                from inference.reporting.table import rows_of
                from inference.tables import table_text

                scratch.write_text(table_text(rows_of(case)), "utf-8-sig", newline="")


def _check_output(out: Path, suffixes: list[str], labels: Path) -> None:
    if out.suffix.lower() not in suffixes:
        raise Refusal(f"{out.name} must end in {' or '.join(suffixes)}.")
    if out.resolve() == labels.resolve() / "report.json":
        raise Refusal(f"{out.name} holds the labels' measurements. Choose another name.")


def _numbers(text: str, form: str, *counts: int) -> list[float]:
    try:
        numbers = [float(each) for each in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) not in counts:
        raise Refusal(f"{text} must be numbers with commas, in the form {form}.")
    return numbers
