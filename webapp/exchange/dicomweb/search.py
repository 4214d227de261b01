"""QIDO-RS."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from django.db import connection
from django.db.models import Count, Min, Q
from django.http import HttpResponseBase
from pydicom.datadict import keyword_for_tag
from rest_framework.request import Request

from inference.refusal import Refusal
from webapp.exchange.dicomweb.base import DicomWebView, as_json, json_response
from webapp.studies.models import Instance

UIDS = {
    "StudyInstanceUID": "study_uid",
    "SeriesInstanceUID": "series_uid",
    "SOPInstanceUID": "sop_uid",
}
TEXTS = {
    "PatientName": "study__patient__name",
    "PatientID": "study__patient__identifier",
    "AccessionNumber": "study__accession",
    "StudyDescription": "study__description",
    "ModalitiesInStudy": "attributes__Modality",
    **{
        keyword: f"attributes__{keyword}"
        for keyword in (
            "Modality",
            "SeriesNumber",
            "SeriesDescription",
            "SOPClassUID",
            "InstanceNumber",
        )
    },
}
DATES = {"StudyDate": "study__date", "PatientBirthDate": "study__patient__birth_date"}
GROUPS = {"studies": ["study"], "series": ["study", "series_uid"], "instances": ["study", "id"]}
SERIES_KEYWORDS = "Modality", "SeriesNumber", "SeriesDescription"
MOST_RESULTS = 10_000


class SearchView(DicomWebView):
    def get(self, request: Request, **named: str) -> HttpResponseBase:
        rows, level, ignored = self.instances(), named["level"], []
        for name, value in request.query_params.items():
            keyword = (
                keyword_for_tag(int(name, 16)) if re.fullmatch("[0-9A-Fa-f]{8}", name) else name
            )
            if (condition := _condition(keyword, str(value))) is None:
                ignored += [keyword] if keyword[:1].isupper() else []
            else:
                rows = rows.filter(condition)
        offset, limit = (
            _number(request, *each) for each in (("offset", 0), ("limit", MOST_RESULTS))
        )
        groups = rows.values(*GROUPS[level]).annotate(first=Min("created_at")).order_by("-first")
        page = list(groups[offset : offset + min(limit, MOST_RESULTS)])
        self.log("saw", {group["study"] for group in page})
        response = json_response(list(self._describe(level, page)))
        if ignored:
            response["Warning"] = (
                '299 viscera "Some query keys are not supported and were ignored."'
            )
        return response

    def _describe(self, level: str, groups: list[Any]) -> Iterator[dict[str, Any]]:
        everything = self.instances().select_related("study__patient")
        if level == "instances":
            rows = everything.filter(pk__in=[group["id"] for group in groups])
            yield from (as_json(_instance(row)) for row in rows)
            return
        for group in groups:
            members = everything.filter(**{column: group[column] for column in GROUPS[level]})
            row = members[0]
            if level == "series":
                yield as_json(_series(row) | {"NumberOfSeriesRelatedInstances": members.count()})
                continue
            counts = members.aggregate(
                NumberOfStudyRelatedSeries=Count("series_uid", distinct=True),
                NumberOfStudyRelatedInstances=Count("id"),
            )
            modalities = sorted(set(members.values_list("attributes__Modality", flat=True)))
            yield as_json(_study(row) | counts | {"ModalitiesInStudy": modalities})


def _condition(keyword: str, value: str) -> Q | None:
    if not value.strip("*"):
        return Q()
    if keyword in UIDS:
        return Q(**{f"{UIDS[keyword]}__in": re.split(r"[,\\]", value)})
    if keyword in TEXTS:
        choices = re.split(r"[,\\]", value) if keyword == "ModalitiesInStudy" else [value]
        pattern = "|".join(map(re.escape, choices)).replace(r"\?", ".")
        # No query may be made slow by backtracking. PostgreSQL's engine never does it.
        group = "?>" if connection.vendor == "sqlite" else "?:"
        first, *middle = re.split(r"(?:\\\*)+", pattern)
        last = [f".*{middle.pop()}"] if middle else []
        pattern = "".join([first, *(f"({group}.*?{part})" for part in middle), *last])
        return Q(**{f"{TEXTS[keyword]}__iregex": f"^(?:{pattern})$"})
    if keyword in DATES:
        first, dash, last_day = value.partition("-")
        try:
            ends = [first or "00010101", (last_day or "99991231") if dash else first]
            return Q(**{f"{DATES[keyword]}__range": [date.fromisoformat(end) for end in ends]})
        except ValueError as error:
            raise Refusal(
                f"{keyword} must be YYYYMMDD, or two such dates around a dash."
            ) from error
    return None


def _number(request: Request, name: str, default: int) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", value := request.query_params.get(name, str(default))):
        raise Refusal(f"{name} must be a whole number.")
    return int(value)


def _study(row: Instance) -> dict[str, Any]:
    assert row.study
    study, patient = row.study, row.study.patient
    return {
        "StudyInstanceUID": row.study_uid,
        "StudyDate": study.date and f"{study.date:%Y%m%d}",
        "StudyTime": None,
        "StudyDescription": study.description,
        "AccessionNumber": study.accession,
        "PatientName": patient.name,
        "PatientID": patient.identifier,
        "PatientBirthDate": patient.birth_date and f"{patient.birth_date:%Y%m%d}",
        "PatientSex": patient.sex,
    }


def _series(row: Instance) -> dict[str, Any]:
    own = {keyword: row.attributes[keyword] for keyword in SERIES_KEYWORDS}
    return _study(row) | own | {"SeriesInstanceUID": row.series_uid}


def _instance(row: Instance) -> dict[str, Any]:
    return _series(row) | dict(row.attributes) | {"SOPInstanceUID": row.sop_uid}
