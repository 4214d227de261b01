"""STOW-RS."""

import tempfile
import time
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.http import HttpResponse
from django.utils.http import parse_header_parameters
from pydicom import Dataset
from python_multipart import MultipartParser
from python_multipart.exceptions import MultipartParseError
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.request import Request

from inference.refusal import Refusal
from inference.sources import Source
from inference.volumes.dicom.instance import Instance, read_instance
from webapp.accounts.access import team_of, user_of
from webapp.accounts.models import Team
from webapp.core.api import body_chunks
from webapp.exchange.dicomweb.base import json_response
from webapp.exchange.dicomweb.search import SearchView
from webapp.jobs.models import Job
from webapp.uploads.intake import add_to_batch, check_size, start_import
from webapp.uploads.models import Upload

SENDER = "DICOMweb"
CANNOT_UNDERSTAND, OTHER_STUDY = 0xC000, 0xA900
QUIET_S, PATIENCE_S = 5, 60


class StoreView(SearchView):
    def post(self, request: Request, study: str = "", **_: str) -> HttpResponse:
        team, answer = team_of(request), Dataset()
        answer.ReferencedSOPSequence, answer.FailedSOPSequence = [], []
        accepted = []
        with tempfile.TemporaryDirectory(dir=settings.SCRATCH) as scratch:
            for source in _parts(request, Path(scratch)):
                file, item = _read(source), Dataset()
                item.ReferencedSOPClassUID = file and file.sop_class
                item.ReferencedSOPInstanceUID = file and file.sop_uid
                if file and study in {"", file.details.study_uid}:
                    accepted.append((_upload(file, team), file.details.study_uid))
                    answer.ReferencedSOPSequence.append(item)
                else:
                    item.FailureReason = OTHER_STUDY if file else CANNOT_UNDERSTAND
                    answer.FailedSOPSequence.append(item)
        if len(accepted) == 1:
            # Clients that send a request per slice would otherwise cause an import per slice.
            add_to_batch(accepted[0][0], SENDER, accepted[0][1], QUIET_S)
        elif accepted:
            _wait_for(start_import([upload for upload, _ in accepted], user_of(request), SENDER))
        status = 409 if not accepted else 202 if answer.FailedSOPSequence else 200
        if not answer.FailedSOPSequence:
            del answer.FailedSOPSequence
        return json_response(answer.to_json_dict(), status)


def _parts(request: Request, folder: Path) -> list[Source]:
    media_type, parameters = parse_header_parameters(request.headers.get("Content-Type", ""))
    if media_type != "multipart/related" or "boundary" not in parameters:
        raise UnsupportedMediaType(media_type)
    sources: list[Source] = []
    ended = []

    def begin() -> None:
        check_size([0] * (len(sources) + 1))
        sources.append(Source(f"part {len(sources) + 1}", folder / str(len(sources))))
        sources[-1].path.touch()

    def write(data: bytes, start: int, end: int) -> None:
        with sources[-1].path.open("ab") as file:
            file.write(data[start:end])

    parser = MultipartParser(
        parameters["boundary"],
        {"on_part_begin": begin, "on_part_data": write, "on_end": lambda: ended.append(True)},
    )
    try:
        for chunk in body_chunks(request, 1 << 20):
            parser.write(chunk)
    except MultipartParseError as error:
        raise Refusal("The multipart body is malformed.") from error
    if not ended:
        raise Refusal("The multipart body is cut short.")
    return sources


def _read(source: Source) -> Instance | None:
    try:
        return read_instance(source)
    except Refusal:
        return None


def _upload(file: Instance, team: Team) -> Upload:
    with file.source.path.open("rb") as content:
        return Upload.of(File(content), f"{file.sop_uid or file.source.name}.dcm", team)


def _wait_for(job: Job) -> None:
    """The files are safe already, but clients expect to find at once what they have stored."""
    deadline = time.monotonic() + PATIENCE_S
    while (
        Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE).exists() and time.monotonic() < deadline
    ):
        time.sleep(0.1)
