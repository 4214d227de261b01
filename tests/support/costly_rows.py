"""For `world`: rows that only minutes of work would make by the API. Runs inside the site."""

import gzip
from datetime import timedelta
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from webapp.accounts.models import User
from webapp.campaigns.models import Frame
from webapp.datasets.models import Item
from webapp.jobs.models import Job
from webapp.registry.current import bundled_model
from webapp.streams.models import Device
from webapp.studio.models import Conversion
from webapp.training.models import Experiment, Run, Score
from webapp.ultrasound.models import Clip
from webapp.uploads.models import Upload


def make(username, segmentation):
    user = User.objects.get(username=username)
    team = user.memberships.first().team
    own, model = {"team": team, "created_by": user}, bundled_model(team, "desmoking")

    def file():
        return default_storage.save(f"uploads/{uuid4().hex}", ContentFile(gzip.compress(b"{}")))

    def job(kind, **fields):
        return Job.objects.create(kind=kind, title=kind, state="cancelled", **own, **fields)

    device, secret = Device.begin_pairing()
    device.code, device.name, device.team, device.approved_by = None, "Theatre 2", team, user
    device.expires_at = timezone.now() + timedelta(hours=1)
    device.save()
    frame = Frame.objects.filter(campaign__team=team, campaign__kind="cleansing").first()
    Item.objects.filter(pk=frame.item_id).update(time_s=0)
    on_data, pack = {"inputs": {}, "data": "", **own}, file()
    cases = [{"name": "a", "scores": {}, "picture": [pack, 0, 2, ".jpg"]}] * 2
    rows = {
        "jobs": job("export", file=file(), result={"file_name": "a.zip"}),
        "models": model,
        "devices": device,
        "items": frame.item,
        "frame": frame,
        "member": User.objects.filter(memberships__team=team, username__startswith="colleague")[0],
        "uploads": Upload.objects.create(name="a", size=10, **own),
        "runs": Run.objects.create(
            job=job("train"), name="a", task="desmoking", settings={}, picture=b"a", **on_data
        ),
        "scores": Score.objects.create(
            job=job("score"), model=model, cases=cases, packs=[pack], **on_data
        ),
        "experiments": Experiment.objects.create(
            job=job("experiment"), name="instruments", minutes=1, sheet=file(), **on_data
        ),
        "conversions": Conversion.objects.create(name="a", suffix=".png", result=file(), **own),
        "placements": Clip.objects.get(team=team).placements.create(
            team=team,
            segmentation_id=segmentation,
            author=user,
            landmarks=[],
            overlays=file(),
            slices=file(),
        ),
    }
    return {kind: row.pk for kind, row in rows.items()} | {"headset": secret}
