"""The page that the front end lives in, and the health check."""

from collections.abc import Callable

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.csrf import ensure_csrf_cookie

Handler = Callable[[HttpRequest], HttpResponseBase]


@ensure_csrf_cookie
def front_end(request: HttpRequest) -> HttpResponse:
    page = settings.PACKAGE / "static" / "index.html"
    if not page.exists():
        return HttpResponse("The front end is not built. Run `make run`.", "text/plain", 503)
    return HttpResponse(page.read_bytes())


def health(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    return HttpResponse("ok", "text/plain")


def never_cached(get_response: Handler) -> Handler:
    """Keeps patient data out of browsers' disk caches. Static files are served before this."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response["Cache-Control"] = "no-store"
        return response

    return middleware
