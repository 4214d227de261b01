from django.db.models import QuerySet

from webapp.accounts.models import User
from webapp.jobs.models import Job
from webapp.jobs.sockets import TeamEvents
from webapp.studies.models import Study


class StudyEvents(TeamEvents):
    """The progress of one study's jobs."""

    def teams(self, user: User) -> set[int] | None:
        return {
            study.team_id for study in Study.objects.visible_to(user).filter(pk=self.pk)
        } or None

    def jobs(self, user: User) -> QuerySet[Job]:
        return super().jobs(user).filter(studies=self.pk)
