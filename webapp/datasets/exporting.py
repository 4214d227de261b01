"""The job that makes a version's zip."""

from zipfile import ZipFile

from inference.progress import span
from webapp.datasets.folders import write_folder
from webapp.datasets.models import Version
from webapp.jobs.work import Work


def run(work: Work) -> None:
    version = Version.objects.get(pk=work.job.arguments["version"])
    write_folder(version, folder := work.scratch / "export", span(work.progress, 0, 0.7))
    work.progress(0.7, "Packing")
    # Not deflated, as pictures and scans are compressed already.
    with ZipFile(path := work.scratch / "export.zip", "w") as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, file.relative_to(folder))
    with work.commit(file=work.store(path)) as result:
        result["file_name"] = f"dataset-{version.dataset_id.hex[:8]}-version-{version.number}.zip"
