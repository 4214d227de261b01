"""A simulator's view of the site."""

from dataclasses import dataclass
from pathlib import Path

from django.core.exceptions import ValidationError
from django.http import Http404
from django.utils import timezone

from inference.frames.filtering import Filter
from inference.refusal import Refusal
from inference.ultrasound.despeckling import Despeckler
from inference.volumes.volume import Volume
from webapp.core.storage import store_in
from webapp.jobs.models import announce
from webapp.registry.loading import runner_of
from webapp.registry.models import StoredModel
from webapp.streams.models import Session
from webapp.studies.versions import volume_of
from webapp.studio.api import filter_model
from webapp.studio.models import DESPECKLE, DESPECKLING, Conversion


@dataclass
class SessionWorkshop:
    session: Session
    scratch: Path

    def scan(self) -> Volume:
        if self.session.series is None:
            raise Refusal("That series has been deleted.")
        return volume_of(self.session.series)

    def filter(self, model: str) -> Filter:
        if model == DESPECKLE:
            return Despeckler()
        chosen: Filter = runner_of(self._model(model), self.scratch)
        return chosen

    def keep_recording(self, path: Path, model: str | None, synthetic: bool) -> None:
        with path.open("rb") as file:
            name = store_in("recordings", file)
        path.unlink()
        used = (
            StoredModel.objects.filter(pk=model).first() if model and model != DESPECKLE else None
        )
        unnamed = DESPECKLING if model == DESPECKLE else ""
        Conversion.objects.create(
            team=self.session.team,
            created_by=self.session.host,
            name=f"{self.session.kind.capitalize()} {timezone.now():%Y-%m-%d %H.%M.%S}.mp4",
            model=used,
            model_name=f"{used.name} ({used.sha256[:8]})" if used else unnamed,
            series=self.session.series,
            synthetic=synthetic,
            suffix=".mp4",
            result=name,
        )
        announce(self.session.team_id)

    def _model(self, model: str) -> StoredModel:
        try:
            return filter_model(model, self.session.host)
        except (Http404, ValidationError) as error:
            raise Refusal("That model is not there.") from error
