"""The import job."""

from collections.abc import Sized
from typing import Any, Protocol

from django.conf import settings
from django.utils.module_loading import import_string

from inference.export.clips import write_ultrasound_sample
from inference.export.dicom_images import write_dicom_images
from inference.refusal import Refusal
from inference.samples import abdomen, colon
from inference.sources import Source, sources_at, unpacked
from inference.volumes.dicom import tags
from inference.volumes.dicom.instance import read_instance
from inference.volumes.imported_labels import looks_like_labels
from inference.volumes.inventory import take_inventory
from inference.volumes.scan import LeftOut
from webapp.jobs.work import Work
from webapp.studies.importing.arrivals import Arrival
from webapp.studies.importing.filing import Filed
from webapp.studies.importing.instances import Earlier, describe, store_file
from webapp.studies.importing.labels import attach_labels
from webapp.studies.models import Instance

LEFT_OUT_LISTED = 200
WAITING = "What came is kept, so it is enough to send the missing slices."


def run(work: Work) -> None:
    work.progress(0, "Unpacking")
    uploads = work.job.uploads.order_by("name")
    if not (sources := [each.source(work.scratch) for each in uploads]):
        raise Refusal(f"The series is still incomplete. {WAITING}")
    Import(unpacked(sources, work.scratch), work).run()


def run_sample(work: Work) -> None:
    work.progress(0, "Drawing a synthetic scan")
    is_colon = work.job.arguments.get("colon", False)
    folder = work.scratch / "sample"
    if work.job.arguments.get("ultrasound"):
        write_ultrasound_sample(folder)
    elif is_colon:
        write_dicom_images(colon.synthetic_colon(), colon.SAMPLE_DETAILS, "CT", folder)
    else:
        write_dicom_images(abdomen.synthetic_abdomen()[0], abdomen.SAMPLE_DETAILS, "CT", folder)
    Import(sources_at(work.scratch), work).run(segment=not is_colon)


class Clips(Sized, Protocol):
    """What `CLIP_IMPORT` makes of an inventory: the ultrasound among what that left out."""

    def save(self, scans: list[Filed]) -> list[Filed]: ...


class Import:
    def __init__(self, sources: list[Source], work: Work) -> None:
        work.progress(0.1, "Sorting the files")
        earlier = Earlier(work)
        self.work, self.inventory = work, take_inventory(sources, earlier=earlier)
        self.rows = earlier.rows
        self.unattended = bool(work.job.arguments.get("sender"))
        self.arrivals: list[Arrival] = []
        self.label_files = [file.source for file in self.inventory.segmentations]

    def run(self, segment: bool = True) -> None:
        self._read_scans()
        labels, unusable = attach_labels(self.label_files, self.arrivals, self.work)
        self.inventory.left_out += unusable
        clips: Clips = import_string(settings.CLIP_IMPORT)(self.inventory, self.work)
        waiting = self._store_waiting_slices()
        error = "" if self.arrivals or labels or clips else self._why_nothing(bool(waiting))
        with self.work.commit(error) as result:
            Instance.objects.bulk_create(waiting)
            changed = [arrival for arrival in self.arrivals if arrival.changed]
            for arrival in changed:
                arrival.save()
            filed = [
                Filed(each.scan.sources[0].name, each.series.study, new=each.changed)
                for each in self.arrivals
            ]
            filed += clips.save(filed)
            studies = dict.fromkeys(
                [*(each.study for each in filed), *(each.save().series.study for each in labels)]
            )
            job = self.work.job
            job.studies.add(*studies)
            job.uploads.all().delete()
            to_segment = dict.fromkeys(arrival.series.study for arrival in changed if segment)
            jobs = [study.start("segment", "Segmentation", job.created_by) for study in to_segment]
            result["studies"] = [str(study.pk) for study in studies]
            result["jobs"] = [str(each.pk) for each in jobs]
            if not error:
                result.update(self._remarks(filed))

    def _read_scans(self) -> None:
        scans = self.inventory.scans
        for done, scan in enumerate(scans):
            self.work.progress(
                0.2 + 0.7 * done / len(scans), f"Reading scan {done + 1} of {len(scans)}"
            )
            arrival = Arrival(scan, self.rows, self.work)
            if any(arrival.series.key == other.series.key for other in self.arrivals):
                self.inventory.left_out.append(LeftOut(scan.name, "a copy of another scan here"))
                continue
            if arrival.changed:
                if looks_like_labels(volume := scan.read()):
                    self.label_files.append(scan.sources[0])
                    continue
                arrival.store(volume)
            self.arrivals.append(arrival)

    def _store_waiting_slices(self) -> list[Instance]:
        """Slices that are no scan yet, but that the rest of their series can still join."""
        gaps = [each for each in self.inventory.incomplete if each.more_slices_would_mend_it]
        sources = [file.source for broken in gaps for file in broken.instances]
        sources += [each.lone_slice for each in self.inventory.left_out if each.lone_slice]
        files = filter(
            None, (read_instance(source) for source in sources if source not in self.rows)
        )
        return [
            describe(store_file(file.source, self.work), file)
            for file in files
            if tags.code(file.header, "SeriesInstanceUID")
        ]

    def _why_nothing(self, kept: bool) -> str:
        """Raises if there is nothing to keep. A machine's stray files are no failure."""
        if self.unattended and not self.inventory.incomplete:
            return ""
        if not kept:
            raise Refusal(self.inventory.why_no_scan())
        return f"{self.inventory.why_no_scan()} {WAITING}"

    def _remarks(self, filed: list[Filed]) -> dict[str, list[Any]]:
        """Whatever someone should read."""
        notes = [broken.problem for broken in self.inventory.incomplete]
        notes += [note for each in filed for note in each.notes]
        left_out = [
            {"name": each.name, "reason": each.reason}
            for each in self.inventory.left_out[:LEFT_OUT_LISTED]
        ]
        if filed and not any(each.new for each in filed) and not self.unattended:
            notes.append("This was already stored.")
        remarks: dict[str, list[Any]] = {"notes": notes, "left_out": left_out}
        return {key: items for key, items in remarks.items() if items}
