"""Stored rows as reports, and the job that writes the PDF."""

from datetime import datetime

from inference.liver.report import Report
from inference.planning.cuts import Cuts
from inference.planning.figures import Resection
from inference.refusal import Refusal
from inference.reporting.case import Case, Planned, day_text, joined
from webapp.accounts.models import User
from webapp.jobs.work import Work
from webapp.reading.models import standing_plan
from webapp.studies.models import Segmentation, Series
from webapp.studies.versions import labels_of, volume_of


def case_of(version: Segmentation) -> Case:
    series, study, patient = version.series, version.series.study, version.series.study.patient
    details = {
        "Patient ID": patient.identifier,
        "Born": day_text(patient.birth_date),
        "Sex": patient.sex,
        "Study": joined(day_text(study.date), study.description),
        "Accession": study.accession,
        "Series": joined(series.number, series.modality, series.description),
        "Version": f"{version.version}, {_signed(version.author, version.created_at)}",
    }
    approval, plan = getattr(version, "approval", None), standing_plan(version)
    return Case(
        patient.display_name,
        details,
        Report(**version.report),
        _signed(approval.by, approval.at) if approval else "",
        Planned(
            Cuts(**plan.cuts), Resection(**plan.resection), _signed(plan.author, plan.created_at)
        )
        if plan
        else None,
    )


def history_row(series: Series, version: Segmentation) -> dict[str, object]:
    report = Report(**version.report)
    return {
        "study_date": series.study.date,
        "study": series.study.description,
        "series": joined(series.number, series.description),
        "version": version.version,
        "approved": hasattr(version, "approval"),
        "at_least": report.at_least,
        **{f"{name}_ml": volume_ml for name, volume_ml in report.volumes_ml.items()},
        "lesions": None if report.volumes_ml.get("lesion") is None else len(report.lesions),
    }


def file_name(version: Segmentation, suffix: str) -> str:
    return f"viscera-{version.pk.hex[:8]}-report.{suffix}"


def run(work: Work) -> None:
    from inference.reporting.pdf import write_pdf  # It renders, which the web process must not.

    version = Segmentation.objects.get(pk=work.job.arguments["segmentation"])
    if version.outdated:
        raise Refusal("More slices have come since this version was made.")
    work.progress(0.1, "Loading the scan")
    scan, labels = volume_of(version.series), labels_of(version, work.scratch)
    work.progress(0.4, "Drawing the pictures")
    write_pdf(case_of(version), scan, labels, path := work.scratch / "report.pdf")
    with work.commit(file=work.store(path)) as result:
        result["file_name"] = file_name(version, "pdf")


def _signed(user: User | None, at: datetime) -> str:
    return f"{user.display_name + ', ' if user else ''}{day_text(at)} {at:%H:%M} UTC"
