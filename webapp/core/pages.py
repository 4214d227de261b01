"""The page that the front end lives in, and what every response carries."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.csrf import ensure_csrf_cookie

from webapp.core.outages import outage_in

logger = logging.getLogger(__name__)
Handler = Callable[[HttpRequest], HttpResponseBase]


@ensure_csrf_cookie
def front_end(request: HttpRequest) -> HttpResponse:
    page = settings.PACKAGE / "static" / "index.html"
    if not page.exists():
        return HttpResponse("The front end is not built. Run `make run`.", "text/plain", 503)
    return HttpResponse(page.read_text("utf-8").replace("{nonce}", str(request.csp_nonce)))  # type: ignore[attr-defined]


def never_cached(get_response: Handler) -> Handler:
    """Keeps patient data out of browsers' disk caches. Static files are served before this."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response["Cache-Control"] = "no-store"
        return response

    return middleware


def outage_response(error: BaseException | None) -> JsonResponse | None:
    if not (cause := outage_in(error)):
        return None
    logger.warning("%s A request was turned away", cause)
    detail = f"{cause} Try again shortly, or tell whoever runs this site."
    return JsonResponse({"detail": detail}, status=503, headers={"Retry-After": "5"})


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> JsonResponse | None:
        return outage_response(error)
