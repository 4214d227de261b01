"""Figures for Prometheus, and the log of requests. Both know routes, and never URLs."""

import logging
import time
from collections.abc import Iterator, Mapping

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from webapp.accounts.models import User
from webapp.core.logs import route_of
from webapp.core.pages import Handler
from webapp.operation import health

logger = logging.getLogger(__name__)
REQUESTS = Histogram("viscera_request_seconds", "Until the answer begins", ["route", "status"])


def measured(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        response = get_response(request)
        seconds, route = time.perf_counter() - started, route_of(request)
        REQUESTS.labels(route, response.status_code).observe(seconds)
        # Not `isinstance`, which would wake a lazy user and cost two queries.
        user = getattr(request, "user", None)
        facts = {
            "method": request.method,
            "route": route,
            "status": response.status_code,
            "seconds": round(seconds, 4),
            "user": user.pk if type(user) is User else None,
            "address": request.META.get("REMOTE_ADDR"),
        }
        logger.info("A request was answered", extra={"facts": facts})
        return response

    return middleware


def exposition(request: HttpRequest) -> HttpResponse:
    given, token = request.headers.get("Authorization", ""), settings.METRICS_TOKEN
    if not (token and constant_time_compare(given, f"Bearer {token}")):
        return HttpResponse("Send VISCERA_METRICS_TOKEN as a bearer token.", "text/plain", 401)
    return HttpResponse(generate_latest(REGISTRY) + generate_latest(_Site()), CONTENT_TYPE_LATEST)


class _Site(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        services = health.services_up()
        yield _gauge("service_up", "1 if it answers", "service", services)
        yield _gauge("free_bytes", "Disk space left", "folder", health.free_bytes())
        queues = health.queues(health.workers()) if services["database"] else []
        for name, field, meaning in (
            ("jobs_queued", "queued", "Jobs that wait"),
            ("jobs_running", "running", "Jobs at work"),
            ("jobs_failed", "failed", "Jobs of the last day that failed"),
            ("longest_wait_seconds", "longest_wait_s", "Of a job that is due"),
            ("workers", "workers", "Live workers that take the queue"),
        ):
            yield _gauge(name, meaning, "queue", {q.name: getattr(q, field) for q in queues})


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"viscera_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
