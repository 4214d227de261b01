from django.conf import settings
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from webapp.accounts.access import user_of
from webapp.operation import health


class Operation(BaseModel):
    hospital_mode: bool
    services: dict[str, bool]
    free_bytes: dict[str, int]
    queues: list[health.QueueState]
    workers: list[health.WorkerState]


class OperationView(APIView):
    @extend_schema(responses=Operation)
    def get(self, request: Request) -> Response:
        """The whole site's services, queues and workers. For admins."""
        user = user_of(request)
        if not (user.is_superuser or user.administered_teams().exists()):
            raise PermissionDenied("You need the admin role to see this.")
        state = Operation(
            hospital_mode=settings.HOSPITAL,
            services=health.services_up(),
            free_bytes=health.free_bytes(),
            workers=(workers := health.workers()),
            queues=health.queues(workers),
        )
        return Response(state.model_dump(mode="json"))
