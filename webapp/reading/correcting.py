"""The job that makes a new version from a person's edits."""

from inference.liver.corrections import Edit, correct
from inference.liver.report import Report
from inference.refusal import Refusal
from webapp.jobs.work import Work
from webapp.studies.models import Segmentation, Series
from webapp.studies.versions import add_version, draft_version, labels_of, volume_of


def conflict(series: Series, known: str) -> str | None:
    """Why saving now would pass over someone's work, if `known` is the newest version seen."""
    newest = series.segmentations.select_related("author").latest("version")
    if str(newest.pk) == known:
        return None
    maker = newest.author.display_name if newest.author else "the model"
    return f"Version {newest.version}, by {maker}, is newer than the one that you edited."


def run(work: Work) -> None:
    given, author = work.job.arguments, work.job.created_by
    base = Segmentation.objects.select_related("series").get(pk=given["segmentation"])
    if base.outdated or author is None:
        raise Refusal("The series has changed since these edits were made.")
    work.progress(0.1, "Loading the scan")
    series = base.series
    scan, labels = volume_of(series), labels_of(base, work.scratch)
    work.progress(0.5, "Measuring")
    edits = [Edit(**edit) for edit in given["edits"]]
    hounsfield = series.volume["display"]["hounsfield"]
    report = correct(scan, labels, Report(**base.report), edits, author.display_name, hounsfield)
    corrected = draft_version(labels, report, author, work)
    with work.commit() as result:
        if problem := conflict(series, given["newest"]):
            raise Refusal(f"{problem} Your edits are not saved yet.")
        result["segmentation"] = str(add_version(corrected, series).pk)
        # A draft that has grown meanwhile holds work which this version lacks.
        for draft in base.drafts.filter(author=author):
            if draft.edits == given["edits"][: len(draft.edits)]:
                draft.delete()
