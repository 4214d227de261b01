"""The job that takes a patient's items out of every dataset version, bytes and all."""

from collections.abc import Sequence

from django.db.models import Q

from webapp.core.storage import chunks_of, delete_on_commit
from webapp.datasets.drafts import summary_of
from webapp.datasets.models import Item, Source, Version
from webapp.datasets.packs import Part
from webapp.jobs.models import Job, announce
from webapp.jobs.work import TryLater, Work
from webapp.training.models import Experiment, Run, Score
from webapp.withdrawal.tracing import items_of

NOTE = " A patient has since been withdrawn."
DERIVING = "approved", "flight", "smoke"
"""Kinds of job that put a patient's items into a dataset that had none."""


def run(work: Work) -> None:
    items = items_of(work.job.arguments["pseudonyms"], work.job.team_id)
    found = list(items.defer("embedding"))
    sources = {source.pk: source for source in Source.objects.filter(items__in=items).distinct()}
    repacked = {pk: _repack(source, found, work) for pk, source in sources.items()}
    with work.commit():
        versions = list(Version.objects.filter(entries__item__in=items).distinct())
        # A job that has copied the items, or is making more, could publish them afterwards.
        copying = Q(datasets__sources__in=sources) | Q(kind__in=DERIVING, team=work.job.team_id)
        busy = Job.objects.filter(copying, state=Job.State.RUNNING)
        packs = dict(Source.objects.filter(pk__in=sources).values_list("pk", "packs"))
        unchanged = packs == {pk: source.packs for pk, source in sources.items()}
        if busy.exists() or items.count() != len(found) or not unchanged:
            raise TryLater("A dataset is being worked on.")
        items.delete()
        for pk, source in sources.items():
            _swap_packs(source, repacked[pk])
        for version in versions:
            version.summary = summary_of(version)
            version.origin = version.origin.removesuffix(NOTE) + NOTE
            version.save()
        _forget_pictures(versions, work.job.team_id)
        announce(work.job.team_id)


def _repack(source: Source, withdrawn: Sequence[Item], work: Work) -> dict[str, str]:
    """Each pack that holds their bytes, with a blanked copy's name if it holds others' too."""
    own = [item for item in withdrawn if item.source_id == source.pk]
    parts = [Part(*part) for item in own for part in item.parts.values()]
    others = source.items.exclude(group__in={item.group for item in own})
    shared = {part[0] for each in others.values_list("parts", flat=True) for part in each.values()}
    copies = dict.fromkeys((part.pack for part in parts), "")
    for pack in shared & copies.keys():
        content = bytearray().join(chunks_of(pack))
        for part in parts:
            if part.pack == pack:
                content[part.start : part.start + part.size] = bytes(part.size)
        copies[pack] = work.store(bytes(content))
    return copies


def _swap_packs(source: Source, copies: dict[str, str]) -> None:
    if not (kept := list(source.items.only("parts"))):
        source.delete()
        return
    for item in kept:
        item.parts = {role: [copies.get(p[0], p[0]), *p[1:]] for role, p in item.parts.items()}
    Item.objects.bulk_update(kept, ["parts"], 500)
    source.packs = [name for pack in source.packs if (name := copies.get(pack, pack))]
    source.save()
    delete_on_commit(*copies)


def _forget_pictures(versions: Sequence[Version], team_id: int) -> None:
    """Scores, experiments, runs' samples and exported zips show the items.

    A run that is going has its own copy of them, and would go on learning from it.
    """
    ids = {str(version.pk) for version in versions}
    for kind in Score, Experiment, Run:
        for row in kind.objects.filter(team=team_id).only("inputs", "job"):
            if ids & {each for own in row.inputs.values() for each in own}:
                if kind is Run:
                    row.job.requeue("Starting again without a withdrawn patient")
                    Run.objects.filter(pk=row.pk).update(picture=None)
                else:
                    kind.objects.filter(pk=row.pk).delete()
    for job in Job.objects.filter(team=team_id, kind="dataset-export", forgotten=False):
        if job.arguments["version"] in ids:
            job.forget()
