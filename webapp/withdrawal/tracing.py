"""Datasets know a patient by a pseudonym, and model files by a digest of that."""

import json
from collections.abc import Collection
from functools import lru_cache

from django.db.models import QuerySet

from inference.models.locating import CARD_KEY
from inference.splits import digest
from webapp.core.storage import chunks_of
from webapp.datasets.models import Item, pseudonym
from webapp.registry.models import StoredModel
from webapp.studies.models import Patient


def pseudonyms_of(patient: Patient) -> list[str]:
    return [pseudonym(pk) for pk in [patient.pk, *patient.former_ids]]


def items_of(pseudonyms: Collection[str], team_id: int) -> QuerySet[Item]:
    return Item.objects.filter(source__team=team_id, group__in=pseudonyms)


def models_of(pseudonyms: Collection[str], team_id: int) -> list[StoredModel]:
    """Also those that began from such a model, and those whose datasets are gone."""
    prints = {digest(f"{kind} {each}") for each in pseudonyms for kind in ("patient", "video")}
    own = StoredModel.objects.filter(team=team_id, bundled=False)
    return [model for model in own if prints & _trained_on(str(model.file.name))]


@lru_cache(256)
def _trained_on(name: str) -> frozenset[str]:
    """From the safetensors header, which follows its own length."""
    size = int.from_bytes(b"".join(chunks_of(name, 0, 8)), "little")
    header = json.loads(b"".join(chunks_of(name, 8, size)))
    return frozenset(json.loads(header["__metadata__"][CARD_KEY])["trained_on"])
