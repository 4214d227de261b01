"""Every API call that concerns a patient is logged here, so that no view can forget to."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from webapp.audit.models import Event
from webapp.audit.recording import Actor, Subject, path_to_patient, subjects_of, write
from webapp.core.pages import outage_response
from webapp.jobs.models import Job
from webapp.studies.models import Patient


def actor_of(request: Any) -> Actor:
    device = getattr(getattr(request, "auth", None), "name", "")
    return Actor(request.user.username, device, request.META.get("REMOTE_ADDR", ""))


class AuditMiddleware(MiddlewareMixin):
    def process_view(self, request: Any, view: Any, _: Any, arguments: dict[str, Any]) -> None:
        rows = getattr(getattr(view, "cls", None), "queryset", None)
        action = getattr(view, "actions", {}).get(request.method.lower())
        if rows is None or not action or path_to_patient(rows.model) is None:
            return
        if rows.model is Job and action != "file":
            return
        # Now, as the row may be gone afterwards.
        subjects = _subjects(rows.model, [arguments.get("pk")])
        request.audited = rows.model, action, view.initkwargs.get("logged_as"), subjects

    def process_response(self, request: HttpRequest, response: Any) -> HttpResponseBase:
        if response.status_code >= 400 or not hasattr(request, "audited"):
            return response  # type: ignore[no-any-return]
        model, action, declared, subjects = request.audited
        kind = declared or _action(request, response)
        try:
            subjects = subjects or _subjects(model, _answered_ids(response))
            seer = actor_of(getattr(response, "renderer_context", {}).get("request", request))
            write(seer, kind, _what(model, action, kind), subjects)
        except Exception as error:
            # What cannot be logged is not shown.
            if refusal := outage_response(error):
                return refusal
            raise
        return response  # type: ignore[no-any-return]


def _subjects(model: Any, ids: list[Any]) -> list[Subject]:
    if not any(ids):
        return []
    try:
        rows: QuerySet[Any] = model._base_manager.filter(pk__in=ids)
    except (ValidationError, ValueError):
        return []
    return subjects_of(rows)


def _answered_ids(response: Any) -> list[Any]:
    data = getattr(response, "data", None) or []
    rows = data.get("results", [data]) if isinstance(data, dict) else data
    return [row.get("id") for row in rows]


def _action(request: HttpRequest, response: HttpResponseBase) -> str:
    if request.method == "DELETE":
        return Event.Action.DELETED
    if "attachment" in response.get("Content-Disposition", ""):
        return Event.Action.EXPORTED
    return Event.Action.SAW if request.method in {"GET", "HEAD"} else Event.Action.CHANGED


def _what(model: Any, action: str, kind: str) -> str:
    if action in {"list", "search"}:
        return f"list of {model._meta.verbose_name_plural}"
    if kind == Event.Action.SAW:  # Opening a study asks for many of its parts.
        return "patient" if model is Patient else "study"
    plain = action in {"create", "update", "partial_update", "destroy"}
    return f"{model._meta.verbose_name}" + ("" if plain else f": {action.replace('_', ' ')}")
