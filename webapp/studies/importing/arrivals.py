"""One scan of an upload: already stored, an earlier series with more slices, or new."""

from dataclasses import asdict, dataclass, field

from inference.export.dicom_images import derived_uid
from inference.liver.phases import stated_phase
from inference.sources import Source
from inference.volumes.dicom.stack import Stack
from inference.volumes.scan import Scan
from inference.volumes.volume import SYNTHETIC, Volume
from webapp.accounts.models import digest_of
from webapp.core.storage import delete_on_commit, sha256_of
from webapp.jobs.work import Work
from webapp.studies.importing.filing import study_for
from webapp.studies.importing.instances import describe, store_file
from webapp.studies.models import Instance, Series
from webapp.studies.stored_volume import StoredVolume


def key_of(scan: Scan, digests: dict[Source, str]) -> str:
    if isinstance(scan, Stack):
        parts = [f"{digests[frame.instance.source]}.{frame.index}" for frame in scan.frames]
    else:
        parts = [digests[source] for source in scan.sources]
    return digest_of(" ".join(parts))


@dataclass
class Arrival:
    scan: Scan
    rows: dict[Source, Instance]
    """Shared by the whole upload, as one file can hold several scans."""

    work: Work
    series: Series = field(init=False)
    changed: bool = field(init=False, default=False)

    def __post_init__(self) -> None:
        self.digests = {
            source: self.rows[source].sha256 if source in self.rows else sha256_of(source.path)
            for source in self.scan.sources
        }
        key, team = key_of(self.scan, self.digests), self.work.job.team
        if same := Series.objects.filter(team=team, key=key).first():
            self.series = same
        elif earlier := self._earlier_series():
            self.series, self.changed = earlier
            if self.changed:
                self.series.key, self.series.survey = key, None
                self.series.revision += 1
        else:
            uid = self.scan.details.series_uid or derived_uid(key, "series")
            self.series, self.changed = Series(team=team, key=key, uid=uid), True

    def _earlier_series(self) -> tuple[Series, bool] | None:
        """One whose files are all in this scan, and whether the scan has more."""
        ours, count = {row.pk for row in self.instances}, len(self.digests)
        alike = Series.objects.filter(team=self.work.job.team, uid=self.scan.details.series_uid)
        for series in alike:
            theirs = set(series.instances.exclude(sop_uid="").values_list("pk", flat=True))
            # One multi-frame file can hold several series, so sharing it proves nothing.
            if theirs and theirs <= ours and count > 1:
                return series, len(theirs) < count
        return None

    @property
    def study_uid(self) -> str:
        return self.scan.details.study_uid or derived_uid(self.series.uid, "study")

    @property
    def instances(self) -> list[Instance]:
        return [self.rows[source] for source in self.digests if source in self.rows]

    def store(self, volume: Volume) -> None:
        """The slow part, which needs no transaction."""
        series, details = self.series, self.scan.details
        stored = StoredVolume.store(volume, self.work)
        self.outdated_slabs = series.volume["slabs"] if series.volume else []
        series.number, series.description = details.series_number, details.series_description
        series.modality = details.modality or ("CT" if stored.display.hounsfield else "")
        series.phase = stated_phase(details) if series.modality == "CT" else ""
        series.details, series.volume = asdict(details), stored.model_dump(mode="json")
        files = {f.source: f for f in self.scan.instances} if isinstance(self.scan, Stack) else {}
        for source, digest in self.digests.items():
            if source not in self.rows:
                self.rows[source] = store_file(source, self.work, digest)
            if source in files:
                describe(self.rows[source], files[source], self.study_uid, series.uid)

    def save(self) -> None:
        series, grown = self.series, bool(self.outdated_slabs)
        if not grown:
            synthetic = SYNTHETIC in series.volume["display"]["notes"]
            series.study = study_for(self.scan.details, self.study_uid, series.team, synthetic)
        series.save(force_update=grown)
        delete_on_commit(*self.outdated_slabs)
        for row in self.instances:
            row.study = series.study
        Instance.objects.bulk_create(
            self.instances, update_conflicts=True, update_fields=["study"], unique_fields=["id"]
        )
        series.instances.add(*self.instances)
