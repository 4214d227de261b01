"""The jobs that make a file to download."""

import shutil
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings

from inference.export.deidentify import write_deidentified
from inference.export.results import Format, write_for_3d
from inference.liver.report import Report
from inference.refusal import Refusal
from inference.volumes.formats.nifti import write_nifti
from webapp.jobs.work import Work
from webapp.studies.dicom_results import PendingResult, references_of
from webapp.studies.importing.instances import source_of
from webapp.studies.models import Segmentation
from webapp.studies.versions import labels_of, volume_of

NO_ULTRASOUND = "Ultrasound is left out, since names are often burnt into its pictures."


def run(work: Work) -> None:
    segmentation = Segmentation.objects.get(pk=work.job.arguments["segmentation"])
    series, wanted = segmentation.series, work.job.arguments["format"]
    report, folder, pending = Report(**segmentation.report), _folder(work), None
    work.progress(0.2, "Writing")
    if wanted == Format.DICOM_SEG:
        pending = PendingResult.prepare(segmentation, hasattr(segmentation, "approval"), work)
        images = pending.new_images or series.generated_images()
        for row in *pending.objects, *images:
            shutil.copyfile(source_of(row, work.scratch).path, folder / row.name)
    else:
        scan, labels = volume_of(series), labels_of(segmentation, work.scratch)
        if wanted == "nifti":
            write_nifti(scan, folder / "scan.nii.gz")
            write_nifti(labels, folder / "labels.nii.gz")
        write_for_3d([wanted], scan, labels, report, folder)
    (folder / "report.json").write_text(report.model_dump_json(indent=2), "utf-8")
    with work.commit(file=_zipped(folder, work)) as result:
        result["file_name"] = f"viscera-{segmentation.pk.hex[:8]}-{wanted}.zip"
        if pending:
            pending.save()


def run_deidentified(work: Work) -> None:
    study, folder = work.job.studies.get(), _folder(work)
    everything = list(study.series.exclude(modality="US"))
    if not everything:
        raise Refusal(NO_ULTRASOUND)
    for done, series in enumerate(everything):
        work.progress(done / len(everything), "Removing identities")
        references, _ = references_of(series, work)
        write_deidentified(references, str(study.patient_id), settings.SECRET_KEY, folder)
    with work.commit(file=_zipped(folder, work)) as result:
        result["file_name"] = f"deidentified-{work.job.pk.hex[:8]}.zip"
        if study.clips.exists():
            result["notes"] = [NO_ULTRASOUND]


def _folder(work: Work) -> Path:
    (folder := work.scratch / "export").mkdir()
    return folder


def _zipped(folder: Path, work: Work) -> str:
    work.progress(0.8, "Packing")
    # The usual level takes most of an export's time, for little gain on noisy pixels.
    with ZipFile(path := folder.with_suffix(".zip"), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for file in sorted(folder.iterdir()):
            archive.write(file, file.name)
    return work.store(path)
