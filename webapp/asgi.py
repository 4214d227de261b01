"""The ASGI application. Django must be set up before this is imported."""

from asgiref.sync import sync_to_async
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase
from django.urls import path, re_path

from webapp.accounts.body_guard import BodyGuard
from webapp.accounts.sockets import GuardedSocket
from webapp.jobs.sockets import JobEvents, TeamEvents
from webapp.streams.sockets import SessionSocket
from webapp.studies.sockets import StudyEvents


class OneThreadHandler(ASGIHandler):
    """Django's own would go to a thread and back for each step of each middleware."""

    def __init__(self) -> None:
        self.load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await sync_to_async(self.get_response)(request)


SOCKETS = {
    "ws/events/": TeamEvents,
    "ws/jobs/<uuid:pk>/": JobEvents,
    "ws/studies/<uuid:pk>/": StudyEvents,
    "ws/sessions/<uuid:pk>/": SessionSocket,
}
routes = [path(route, socket.as_asgi()) for route, socket in SOCKETS.items()]  # type: ignore[arg-type]
routes.append(re_path("", GuardedSocket.as_asgi()))  # type: ignore[arg-type]

sockets = URLRouter(routes)  # type: ignore[arg-type]
application = ProtocolTypeRouter({"http": BodyGuard(OneThreadHandler()), "websocket": sockets})
