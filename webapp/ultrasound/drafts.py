"""One clip of an upload: its files are stored first, and its rows written later."""

import posixpath
from dataclasses import asdict, dataclass, field, replace
from uuid import uuid4

from inference.export.dicom_images import derived_uid
from inference.progress import Progress, span
from inference.refusal import Refusal
from inference.ultrasound import clip as clips
from inference.ultrasound.compounding import sweep_volume
from inference.ultrasound.despeckling import Despeckler
from inference.volumes.dicom.instance import read_instance
from inference.volumes.scan import Details
from webapp.accounts.models import digest_of
from webapp.core.storage import delete_on_commit, sha256_of
from webapp.jobs.work import Work
from webapp.studies.importing.filing import Filed, study_for
from webapp.studies.importing.instances import describe, store_file
from webapp.studies.models import Instance, Series, Study
from webapp.studies.stored_volume import StoredVolume
from webapp.ultrasound.models import Clip
from webapp.ultrasound.reels import Reel, Timeline, pictures_on, store_json


@dataclass
class Draft:
    clip: clips.Clip
    work: Work
    instances: list[Instance] = field(default_factory=list)
    volume: Series | None = None
    stored_in: Study | None = None

    def __post_init__(self) -> None:
        self.digests = {source: sha256_of(source.path) for source in self.clip.sources}
        self.key = digest_of(" ".join(self.digests.values()))
        self.details = self.clip.details or Details()
        self.study_uid = self.details.study_uid or derived_uid(self.key, "study")

    def store(self, progress: Progress) -> None:
        """The slow part. A watch folder sends a study's files anew whenever one is added."""
        same = Clip.objects.filter(team=self.work.job.team, key=self.key)
        if self.clip.details and (earlier := same.select_related("study").first()):
            self.stored_in = earlier.study
            return
        clip, work, despeckler = self.clip, self.work, Despeckler()
        original, cleaned = (Reel(work.scratch / uuid4().hex) for _ in range(2))
        times_s: list[float] = []
        for time_s, picture in clip.frames():
            progress(0.7 * min(len(times_s) / clip.count, 1), "Cleaning up ultrasound")
            times_s.append(time_s)
            original.add(picture)
            cleaned.add(despeckler.following(picture))
        poses = [None if pose is None else pose.tolist() for pose in clip.poses]
        timeline = Timeline(
            times_s=times_s, original=original.starts, cleaned=cleaned.starts, poses=poses
        )
        self.row = Clip(
            team=work.job.team,
            key=self.key,
            name=self.details.series_description or posixpath.basename(clip.name),
            width=clip.size[0],
            height=clip.size[1],
            frame_count=len(times_s),
            tracked_count=len(clip.tracked),
            regions=[region.model_dump() for region in clip.regions],
            notes=list(clip.notes),
            original=work.store(original.path),
            cleaned=work.store(cleaned.path),
            timeline=store_json(timeline, work),
        )
        if len(clip.tracked) > 1:
            frames = zip(times_s, pictures_on(cleaned.path, cleaned.starts), strict=True)
            self._compound(replace(clip, frames=lambda: frames), span(progress, 0.7, 1))
        for source, digest in self.digests.items():
            self.instances.append(store_file(source, work, digest))
            if file := read_instance(source):
                describe(self.instances[-1], file, self.study_uid, derived_uid(self.key, "series"))

    def _compound(self, cleaned: clips.Clip, progress: Progress) -> None:
        try:
            volume = sweep_volume(cleaned, progress)
        except Refusal as refusal:
            self.row.notes.append(str(refusal))
            return
        self.volume = Series(
            team=self.row.team,
            uid=derived_uid(self.key, "volume"),
            key=digest_of(str(self.row.pk)),
            description=self.row.name,
            modality="US",
            details=asdict(Details(series_description=self.row.name, modality="US")),
            volume=StoredVolume.store(volume, self.work).model_dump(mode="json"),
        )

    def save(self, given: Study | None) -> Filed:
        """`given` is for a clip that does not say whose it is."""
        if self.stored_in:
            return Filed(self.clip.name, self.stored_in, new=False)
        row, named = self.row, self.clip.details is not None
        study, uids = self._study(given), [each.sop_uid for each in self.instances if each.sop_uid]
        if study.clips.filter(key=self.key) or study.instances.filter(sop_uid__in=uids):
            self._discard()
            return Filed(self.clip.name, study, named, new=False)
        for instance in self.instances:
            instance.study = study
        if self.volume:
            self.volume.study = study
            self.volume.save()
        row.study, row.volume = study, self.volume
        row.save()
        row.instances.add(*Instance.objects.bulk_create(self.instances))
        return Filed(self.clip.name, study, named, notes=[f"{row.name}: {n}" for n in row.notes])

    def _study(self, given: Study | None) -> Study:
        if not self.clip.details:
            earlier = Study.objects.filter(team=self.row.team, clips__key=self.key)
            if study := given or earlier.first():
                return study
        return study_for(self.details, self.study_uid, self.row.team, self.clip.synthetic)

    def _discard(self) -> None:
        files = [*self.row.files, *(each.stored_name for each in self.instances)]
        delete_on_commit(*files, *(self.volume.volume["slabs"] if self.volume else []))
