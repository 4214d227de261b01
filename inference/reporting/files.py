"""A case from a scan's file and its labels' file."""

from datetime import datetime
from pathlib import Path

from inference.liver.measurements import measure
from inference.liver.report import Report
from inference.planning.assessment import assess
from inference.planning.cuts import Cuts
from inference.planning.liver import Liver
from inference.planning.parsing import parse
from inference.planning.specimen import Specimen
from inference.refusal import Refusal
from inference.reporting.case import Case, Planned, day_text, joined
from inference.sources import Source
from inference.volumes.hounsfield import in_hounsfield_units
from inference.volumes.imported_labels import import_labels
from inference.volumes.inventory import scan_at
from inference.volumes.scan import Details
from inference.volumes.volume import LabelMap, Volume


def read_case(
    scan_path: Path, labels_path: Path, series: str | None, cuts: Cuts | None
) -> tuple[Case, Volume, LabelMap]:
    with scan_at(scan_path, series) as found:
        scan, details = found.read(), found.details
    labels, report = _measured(scan, labels_path)
    plan = None
    if cuts:
        plan = Planned(cuts, assess(Specimen(Liver(labels, report), cuts)))
        plan.resection.require_a_cut()
    family, _, given = details.patient_name.partition("^")
    name = f"{family}, {given.replace('^', ' ')}".strip(", ") or "Unnamed patient"
    return Case(name, _facts(details, scan_path), report, plan=plan), scan, labels


def _measured(scan: Volume, path: Path) -> tuple[LabelMap, Report]:
    """A folder's report.json names the model and its warnings, if it is true of the labels."""
    file = path / "labels.nii.gz" if path.is_dir() else path
    if not file.is_file():
        raise Refusal(f"{file} does not exist.")
    labels, structures, notes = import_labels(Source(file.name, file), scan)
    report = measure(scan, labels, structures, hounsfield=in_hounsfield_units(scan), warnings=notes)
    if not (beside := path / "report.json").is_file():
        return labels, report
    stored = parse(Report, beside.read_bytes(), beside.name)
    volumes_ml = [(ml, report.volumes_ml.get(name)) for name, ml in stored.volumes_ml.items()]
    if any(abs((then or 0) - (now or 0)) > 0.02 for then, now in volumes_ml):
        raise Refusal(f"{file.name} has changed since {beside.name} was written. Give {file}.")
    return labels, stored


def _facts(details: Details, path: Path) -> dict[str, str]:
    return {
        "Patient ID": details.patient_id,
        "Born": _day(details.birth_date),
        "Sex": details.sex,
        "Study": joined(_day(details.study_date), details.study_description),
        "Accession": details.accession,
        "Series": joined(details.series_number, details.modality, details.series_description),
        "File": path.name,
    }


def _day(dicom_date: str) -> str:
    try:
        return day_text(datetime.strptime(dicom_date, "%Y%m%d"))
    except ValueError:
        return dicom_date
