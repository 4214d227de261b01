"""Live news for open pages. A message names only what changed; each socket reads it for itself."""

import asyncio
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from django.db import DatabaseError
from django.db.models import QuerySet

from webapp.accounts.models import Role, User
from webapp.accounts.sockets import NO_ACCESS, GuardedSocket
from webapp.jobs.api import JobSerializer
from webapp.jobs.models import Job

RECHECK_S = 3


class TeamEvents(GuardedSocket):
    """Sends `{"type": "job", "job": …}` as jobs advance, and `{"type": "changed"}` for the rest."""

    def teams(self, user: User) -> set[int] | None:
        """Whose news to follow, or None if there is nothing here for this user."""
        return set(user.team_ids(*Role))

    def jobs(self, user: User) -> QuerySet[Job]:
        return Job.objects.visible_to(user).defer("arguments")

    async def admit(self) -> None:
        if (user := await self.current_user()) is None:
            return await self.deny(401)
        if (teams := await database_sync_to_async(self.teams)(user)) is None:
            return await self.deny(404)
        self.followed = teams
        for team in teams:
            await self.join(f"team.{team}")
        await self.accept()
        self.on_exit.callback(asyncio.create_task(self._watch_access()).cancel)
        await self.opened()
        return None

    async def _watch_access(self) -> None:
        while True:
            await asyncio.sleep(RECHECK_S)
            with suppress(DatabaseError):
                if not await self._allowed_user():
                    return

    async def _allowed_user(self) -> User | None:
        """Closes the socket of someone who has signed out, or left a team that it follows."""
        if user := await self.current_user():
            teams = await database_sync_to_async(self.teams)(user)
            if teams is not None and self.followed <= teams:
                return user
        await self.close(NO_ACCESS)
        return None

    async def opened(self) -> None:
        """Whatever happened while the client was away is a change."""
        await self.send_json({"type": "changed"})

    async def receive(self, *_: Any, **__: Any) -> None:
        """Clients only listen."""

    @database_sync_to_async
    def _job(self, user: User, pk: str) -> Job | None:
        return self.jobs(user).filter(pk=pk).first()

    async def changed(self, event: dict[str, Any]) -> None:
        if (user := await self._allowed_user()) is None:
            return
        if not event["job"]:
            await self.send_json({"type": "changed"})
        elif job := await self._job(user, event["job"]):
            await self.send_json({"type": "job", "job": JobSerializer(job).data})


class JobEvents(TeamEvents):
    """One job's progress, beginning with its state now."""

    def teams(self, user: User) -> set[int] | None:
        return {job.team_id for job in self.jobs(user)} or None

    def jobs(self, user: User) -> QuerySet[Job]:
        return super().jobs(user).filter(pk=self.pk)

    async def opened(self) -> None:
        await self.changed({"job": self.pk})
