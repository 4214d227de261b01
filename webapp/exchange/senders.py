"""Reaching each kind of destination. No message here names a patient."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pydicom
from django.conf import settings
from django.core.mail import EmailMessage
from pynetdicom import AE
from pynetdicom.association import Association
from pynetdicom.sop_class import Verification  # type: ignore[attr-defined]
from pynetdicom.status import code_to_category

from inference.atomic import atomic_folder
from webapp.exchange.models import Destination, Receiver
from webapp.jobs.work import TryLater

TIMEOUT_S = 20


def to_folder(destination: Destination, subfolder: str, files: dict[str, Path]) -> None:
    with _writing(destination) as root, atomic_folder(root / subfolder) as scratch:
        for name, path in files.items():
            shutil.copyfile(path, scratch / name)


def to_archive(destination: Destination, paths: Sequence[Path]) -> None:
    classes = {
        pydicom.filereader.read_file_meta_info(path).MediaStorageSOPClassUID for path in paths
    }
    with _associated(destination, classes) as association:
        for path in paths:
            _check(destination, association.send_c_store(pydicom.dcmread(path)))


def to_mailbox(destination: Destination, subject: str, body: str, message_id: str = "") -> None:
    if not settings.EMAIL_CONFIGURED:
        raise TryLater("No mail server is set. Start the site with EMAIL_URL.")
    headers = {"Message-ID": f"<{message_id}@viscera.invalid>"} if message_id else {}
    try:
        EmailMessage(subject, body, to=[destination.email], headers=headers).send()
    except OSError as error:
        raise TryLater(f"The mail server did not take the message: {error}.") from error


def try_out(destination: Destination) -> str:
    """What worked. Raises `TryLater` with what did not."""
    if destination.kind == Destination.Kind.FOLDER:
        with _writing(destination) as root, tempfile.TemporaryFile(dir=root):
            return "The folder can be written to."
    if destination.kind == Destination.Kind.DICOM:
        with _associated(destination, {Verification}) as association:
            _check(destination, association.send_c_echo())
        return "The archive answered."
    to_mailbox(destination, "Viscera: test message", "Results will be announced at this address.")
    return "A test message has been sent."


@contextmanager
def _writing(destination: Destination) -> Iterator[Path]:
    # Never made here: a missing folder is usually a share that is not mounted.
    if not (root := Path(destination.path)).is_dir():
        raise TryLater(f"The folder {root} does not exist.")
    try:
        yield root
    except OSError as error:
        raise TryLater(f"The folder {root} cannot be written to: {error.strerror}.") from error


@contextmanager
def _associated(destination: Destination, classes: set[pydicom.uid.UID]) -> Iterator[Association]:
    entity = AE(Receiver.get().ae_title)
    entity.connection_timeout = entity.acse_timeout = TIMEOUT_S
    entity.dimse_timeout = 6 * TIMEOUT_S
    for sop_class in classes:
        entity.add_requested_context(sop_class, pydicom.uid.ExplicitVRLittleEndian)
        entity.add_requested_context(sop_class, pydicom.uid.ImplicitVRLittleEndian)
    where = f"{destination.ae_title} at {destination.host}:{destination.port}"
    try:
        association = entity.associate(
            destination.host, destination.port or 0, ae_title=destination.ae_title
        )
    except OSError as error:
        raise TryLater(f"{where} cannot be reached: {error.strerror}.") from error
    if not association.is_established:
        how = "rejected the association" if association.is_rejected else "did not answer"
        raise TryLater(f"{where} {how}.")
    try:
        if refused := classes - {each.abstract_syntax for each in association.accepted_contexts}:
            raise TryLater(f"{where} does not accept {', '.join(uid.name for uid in refused)}.")
        yield association
    finally:
        association.release()


def _check(destination: Destination, answer: pydicom.Dataset) -> None:
    if "Status" not in answer:
        raise TryLater(f"{destination.ae_title} broke off the connection.")
    if code_to_category(answer.Status) not in {"Success", "Warning"}:
        raise TryLater(f"{destination.ae_title} answered with status 0x{answer.Status:04X}.")
