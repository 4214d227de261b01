"""A session's view of its team's studies."""

from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from django.db.models import QuerySet

from inference.choices import Point
from inference.liver.report import Report
from inference.planning.cuts import Cuts
from inference.planning.figures import Resection
from inference.planning.liver import Liver
from inference.planning.specimen import Specimen
from inference.refusal import Refusal
from inference.streaming import scene
from inference.streaming.library import Loaded, Record
from webapp.reading.models import standing_plan
from webapp.streams.models import Session
from webapp.studies.models import Segmentation, Series
from webapp.studies.versions import labels_of, volume_of

PAGE, LESIONS_LISTED = 5, 3


@dataclass(frozen=True)
class TeamLibrary:
    session: Session
    scratch: Path

    def browse(self, page: int) -> tuple[list[scene.Caption], bool]:
        found = list(self._series().order_by("-created_at")[page * PAGE : (page + 1) * PAGE + 1])
        return [_caption(series, []) for series in found[:PAGE]], len(found) > PAGE

    def load(self, series: str) -> Loaded:
        if (row := self._find(series)) is None:
            raise Refusal("That series has been deleted.")
        if (version := row.standing_segmentation) is None:
            return Loaded(_caption(row, _findings(None)), volume_of(row), None, [])
        report, labels, resected = Report(**version.report), labels_of(version, self.scratch), None
        if plan := standing_plan(version):
            resected = Specimen(Liver(labels, report), Cuts(**plan.cuts)).as_labels(labels)
        caption = _caption(row, _findings(version))
        return Loaded(caption, volume_of(row), labels, report.structures, resected)

    def record(self, series: str) -> Record | None:
        if (row := self._find(series)) is None:
            return None
        version = row.standing_segmentation
        facts = row.revision, version and version.pk, version and standing_plan(version)
        marks = [
            scene.ShownMark(
                id=str(mark.pk), point_ras_mm=mark.point_ras_mm, author=mark.author.display_name
            )
            for mark in row.marks.select_related("author")
        ]
        return Record(repr(facts), _caption(row, _findings(version)), marks)

    def add_mark(self, series: str, point: Point, user: str) -> None:
        if row := self._find(series):
            row.add_mark(point, int(user))

    def remove_mark(self, series: str, mark: str) -> None:
        if row := self._find(series):
            row.marks.filter(pk=_uuid(mark)).delete()

    def keep(self, scene: scene.Scene) -> None:
        Session.objects.filter(pk=self.session.pk).update(
            series=self._find(scene.series or ""), scene=scene.model_dump(exclude={"series"})
        )

    def _series(self) -> QuerySet[Series]:
        return Series.objects.filter(team=self.session.team_id).select_related("study__patient")

    def _find(self, series: str) -> Series | None:
        return self._series().filter(pk=_uuid(series)).first()


def _uuid(text: str) -> UUID:
    """Anything else is the nil UUID, which no row has."""
    try:
        return UUID(text)
    except ValueError:
        return UUID(int=0)


def _findings(version: Segmentation | None) -> list[str]:
    if version is None:
        return ["Not segmented"]
    report = Report(**version.report)
    lines = [f"{name.capitalize()}: {report.volume_text(name)}" for name in report.volumes_ml]
    if lesions := report.lesions:
        sizes = ", ".join(f"{each.diameter_mm:.0f}" for each in lesions[:LESIONS_LISTED])
        kind = "Lesion candidates" if report.model else "Lesions"
        lines.append(f"{kind}: {len(lesions)}, largest {sizes} mm")
    elif report.lesion_note:
        lines.append("Lesions are not ruled out")
    if plan := standing_plan(version):
        lines += Resection(**plan.resection).summary()
    return [*lines, "Approved" if hasattr(version, "approval") else "Unreviewed"]


def _caption(series: Series, more: list[str]) -> scene.Caption:
    study, patient = series.study, series.study.patient
    facts = [
        patient.identifier and f"ID {patient.identifier}",
        f"{study.date:%d %b %Y}" if study.date else "",
        series.modality,
        series.description,
    ]
    lines = [" · ".join(filter(None, facts)), *more]
    return scene.Caption(series=str(series.pk), patient=patient.display_name, lines=lines)
