"""Live news for open pages. A message names only what changed; each socket reads it for itself."""

from typing import Any

from channels.db import database_sync_to_async
from django.db.models import QuerySet

from webapp.accounts.models import Role, User
from webapp.accounts.sockets import GuardedSocket
from webapp.jobs.api import JobSerializer
from webapp.jobs.models import Job


class TeamEvents(GuardedSocket):
    """Sends `{"type": "job", "job": …}` as jobs advance, and `{"type": "changed"}` for the rest."""

    def teams(self, user: User) -> list[int] | None:
        """Whose news to follow, or None if there is nothing here for this user."""
        return list(user.teams_as(*Role).values_list("pk", flat=True))

    def jobs(self, user: User) -> QuerySet[Job]:
        return Job.objects.visible_to(user)

    async def admit(self) -> None:
        if (user := await self.current_user()) is None:
            return await self.deny(401)
        if (teams := await database_sync_to_async(self.teams)(user)) is None:
            return await self.deny(404)
        for team in teams:
            await self.join(f"team.{team}")
        await self.accept()
        await self.opened()
        return None

    async def opened(self) -> None:
        """Whatever happened while the client was away is a change."""
        await self.send_json({"type": "changed"})

    async def receive(self, *_: Any, **__: Any) -> None:
        """Clients only listen."""

    async def changed(self, event: dict[str, Any]) -> None:
        if (user := await self.current_user()) is None:
            await self.close(4401)
        elif not event["job"]:
            await self.send_json({"type": "changed"})
        elif job := await self.jobs(user).filter(pk=event["job"]).afirst():
            await self.send_json({"type": "job", "job": JobSerializer(job).data})


class JobEvents(TeamEvents):
    """One job's progress, beginning with its state now."""

    def teams(self, user: User) -> list[int] | None:
        return [job.team_id for job in self.jobs(user)] or None

    def jobs(self, user: User) -> QuerySet[Job]:
        return super().jobs(user).filter(pk=self.pk)

    async def opened(self) -> None:
        await self.changed({"job": self.pk})
