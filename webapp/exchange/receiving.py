"""The DICOM receiver: C-ECHO and C-STORE, from known senders only."""

import ipaddress
import logging
import threading
from dataclasses import dataclass

from django.core.files.base import ContentFile
from django.db import connection
from django.utils import timezone
from pynetdicom import AE, ALL_TRANSFER_SYNTAXES, AllStoragePresentationContexts, evt
from pynetdicom.events import Event
from pynetdicom.sop_class import Verification  # type: ignore[attr-defined]

from webapp.exchange.models import Inlet, Receiver
from webapp.uploads.intake import add_to_batch
from webapp.uploads.models import Upload

logger = logging.getLogger(__name__)
STORED, NOT_AUTHORISED, OUT_OF_RESOURCES = 0x0000, 0x0124, 0xA700
UNKNOWN_CALLER = (0x01, 0x01, 0x03)
"""Rejected for good, by the service user, because the calling AE title is not recognised."""


@dataclass
class _Listener:
    entity: AE | None = None
    settings: tuple[str, str, int] | None = None


_listener, _lock = _Listener(), threading.Lock()


def follow_settings() -> None:
    """Start, move or stop the listener to match the stored settings."""
    receiver, problem = Receiver.get(), ""
    wanted = (receiver.ae_title, receiver.address, receiver.port) if receiver.enabled else None
    with _lock:
        if wanted == _listener.settings and (wanted or not receiver.problem):
            return
        if _listener.entity:
            _listener.entity.shutdown()
        _listener.entity = _listener.settings = None
        try:
            _listener.entity, _listener.settings = wanted and _listen(*wanted), wanted
        except OSError as error:
            problem = f"Cannot listen on {receiver.address}:{receiver.port}: {error.strerror}."
    if problem != receiver.problem:
        Receiver.objects.update(problem=problem)


def _listen(ae_title: str, address: str, port: int) -> AE:
    entity = AE(ae_title)
    entity.require_called_aet, entity.maximum_pdu_size = True, 1 << 17
    entity.add_supported_context(Verification)
    for context in AllStoragePresentationContexts:
        entity.add_supported_context(str(context.abstract_syntax), ALL_TRANSFER_SYNTAXES)
    handlers = [(evt.EVT_REQUESTED, _admit), (evt.EVT_C_STORE, _store)]
    entity.start_server((address, port), block=False, evt_handlers=handlers)  # type: ignore[arg-type]
    return entity


def _sender(event: Event) -> Inlet | None:
    requestor = event.assoc.requestor
    address = ipaddress.ip_address(requestor.address)
    title = getattr(requestor.primitive, "calling_ae_title", "").strip()
    return Inlet.objects.filter(
        kind=Inlet.Kind.DICOM,
        enabled=True,
        ae_title=title,
        address=str(getattr(address, "ipv4_mapped", None) or address),
    ).first()


def _admit(event: Event) -> None:
    known = False
    try:
        known = _sender(event) is not None
    finally:
        connection.close()
        if not known:
            event.assoc.acse.send_reject(*UNKNOWN_CALLER)
            event.assoc.kill()


def _store(event: Event) -> int:
    """Success is answered only once the file and its row are on disk."""
    try:
        if (inlet := _sender(event)) is None:
            return NOT_AUTHORISED
        name = f"{event.file_meta.MediaStorageSOPInstanceUID}.dcm"
        upload = Upload.of(ContentFile(event.encoded_dataset()), name, inlet.team)
        add_to_batch(upload, inlet.name, str(event.dataset.get("StudyInstanceUID")), inlet.quiet_s)
        Inlet.objects.filter(pk=inlet.pk).update(last_received_at=timezone.now())
    except Exception:
        logger.exception("A DICOM instance could not be stored")
        return OUT_OF_RESOURCES
    finally:
        connection.close()
    return STORED
