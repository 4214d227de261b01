"""The job that fits suggestions to a campaign's answers so far, and reorders what is left."""

import time

import numpy as np
from django.db import connection, transaction

from inference.cleansing.adapting import UNKNOWN_TAG_CHANCE, adapted, review_order
from inference.cleansing.verdicts import chance_unfit, suggested_tags
from inference.progress import span
from webapp.campaigns.leasing import leases
from webapp.campaigns.models import Frame
from webapp.core.batches import batches
from webapp.datasets.models import joined
from webapp.datasets.suggesting import suggest
from webapp.jobs.work import Work

UPDATE = (
    f'UPDATE {Frame._meta.db_table} SET "rank" = %s, suggested = %s, chance_unfit = %s '
    "WHERE id = %s AND NOT audit"
)
ANNOTATORS_TURN_S = 0.03
"""SQLite's writers poll for the lock, and would never find it free between two batches."""


def run(work: Work) -> None:
    campaign = work.job.campaigns.get()
    suggest(campaign.version.dataset, work, span(work.progress, 0, 0.8))
    work.progress(0.8, "Learning from the answers")
    names = campaign.tag_names
    columns = "pk", "state", "tags", "wanted", "open", "gold", "item__chances", "item__embedding"
    pks, states, tags, wanted, is_open, gold, priors, looks = zip(
        *campaign.frames.order_by("pk").values_list(*columns).iterator(), strict=True
    )
    chances = np.array(
        [[prior.get(name, UNKNOWN_TAG_CHANCE) for name in names] for prior in priors]
    )
    embeddings = np.frombuffer(b"".join(looks), np.float16).reshape(len(pks), -1)
    # Frames that others will still see teach nothing, or a suggestion could give an answer away.
    blind = (np.array(wanted) > 1) | np.array(gold)
    answered = np.flatnonzero(np.isin(states, [Frame.State.AGREED, Frame.State.SETTLED]) & ~blind)
    truth = np.array([[f",{name}," in tags[at] for name in names] for at in answered], float)
    chances = adapted(chances, embeddings, answered, truth)
    unfit = chance_unfit(chances).tolist()
    rows = [
        (
            rank,
            joined(suggested_tags(dict(zip(names, chances[at].tolist(), strict=True)))),
            unfit[at],
            pks[at],
        )
        for rank, at in enumerate(review_order(chances, embeddings).tolist())
        if is_open[at] or gold[at] or states[at] == Frame.State.WAITING
    ]
    # Django's bulk update is ten times slower.
    pause_s = ANNOTATORS_TURN_S if leases(campaign).exists() else 0
    for batch in batches(rows, 250):
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(UPDATE, batch)
        time.sleep(pause_s)
    with work.commit():
        pass
