"""What all API views share."""

from collections.abc import Iterator
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import SessionAuthentication
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView, exception_handler

from inference.refusal import Refusal

returns_file = extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        return Response({"detail": str(error)}, status=400)
    return exception_handler(error, context)


class _Unparsed(BaseParser):
    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        return {}


class AnyMediaType(BaseContentNegotiation):
    def select_parser(self, request: Any, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class RawView(APIView):
    """For protocols that read the body themselves, and choose their own media types."""

    content_negotiation_class, parser_classes = AnyMediaType, [_Unparsed]


class OpenView(APIView):
    """For anyone, but only from the site's own pages."""

    authentication_classes, permission_classes = [], [AllowAny]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        SessionAuthentication().enforce_csrf(request)


def body_chunks(request: Request, size: int) -> Iterator[bytes]:
    """Django's own request is read, as DRF's takes a chunked body for an empty one."""
    return iter(lambda: request._request.read(size), b"")


def validated(serializer: type[Serializer[Any]], request: Request) -> dict[str, Any]:
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)
