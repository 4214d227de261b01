"""What the three services share."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from django.http import JsonResponse
from pydicom import Dataset

from webapp.accounts.access import user_of
from webapp.audit.recording import record
from webapp.audit.requests import actor_of
from webapp.core.api import RawView
from webapp.studies.models import Instance, Study

COLUMNS = {"study": "study_uid", "series": "series_uid", "instance": "sop_uid"}


class DicomWebView(RawView):
    schema = None

    def instances(self) -> QuerySet[Instance]:
        """Those that the user may see, within what the URL names."""
        rows = Instance.objects.visible_to(user_of(self.request))
        named = {COLUMNS[level]: uid for level, uid in self.kwargs.items() if level in COLUMNS}
        return rows.filter(study__isnull=False, **named).exclude(sop_uid="")

    def log(self, action: str, studies: Collection[Any]) -> None:
        record(actor_of(self.request), action, "DICOMweb", Study.objects.filter(pk__in=studies))


def as_json(values: dict[str, Any]) -> dict[str, Any]:
    """DICOM's JSON for attributes given by keyword."""
    dataset = Dataset()
    for keyword, value in values.items():
        try:
            setattr(dataset, keyword, value)
        except ValueError:  # A scanner's malformed number.
            setattr(dataset, keyword, None)
    return dict(dataset.to_json_dict())


def json_response(content: Any, status: int = 200) -> JsonResponse:
    return JsonResponse(content, safe=False, status=status, content_type="application/dicom+json")
