"""Endpoints that a page's players read ranges of."""

from collections.abc import Callable
from typing import Any

from django.core.files.storage import default_storage
from django.http import HttpResponseBase
from rest_framework.decorators import action
from rest_framework.request import Request

from webapp.core.api import AnyMediaType, returns_file
from webapp.core.downloads import media


def media_action(url_path: str) -> Callable[[Any], Any]:
    """Of one row, and whatever type the player says that it accepts."""
    routed = action(detail=True, url_path=url_path, content_negotiation_class=AnyMediaType)
    return lambda view: returns_file(routed(view))


def stored_media(request: Request, name: str, suffix: str = "") -> HttpResponseBase:
    return media(request, name, 0, default_storage.size(name), suffix)
