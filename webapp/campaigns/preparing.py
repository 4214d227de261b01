"""The jobs that fill a new campaign with frames, and that publish a finished one."""

import random
from collections import Counter

from inference.refusal import Refusal
from webapp.campaigns import progress
from webapp.campaigns.leasing import learn
from webapp.campaigns.models import GOLD_FROM, Campaign, Frame
from webapp.campaigns.steering import check_finished
from webapp.core.batches import batches
from webapp.datasets.drafts import Draft
from webapp.datasets.models import Entry, joined, parted
from webapp.jobs.work import Work


def run(work: Work) -> None:
    campaign = work.job.campaigns.get()
    campaign.frames.all().delete()
    entries = list(
        campaign.version.entries.filter(removed=False)
        .order_by("item_id")
        .values_list("item_id", "tags", "tagged_by")
    )
    chance = random.Random(campaign.pk.int)
    shared = set(chance.sample(range(len(entries)), round(campaign.overlap * len(entries))))
    trusted = [at for at, (*_, by) in enumerate(entries) if by in GOLD_FROM]
    gold = set(chance.sample(trusted, work.job.arguments["gold"]))
    for batch in batches(enumerate(entries)):
        work.progress(batch[0][0] / len(entries), "Listing the frames")
        frames = []
        for at, (item, tags, _) in batch:
            frame = Frame(campaign=campaign, item_id=item, rank=at)
            if at in gold:
                frame.gold, frame.open, frame.state = True, False, Frame.State.SETTLED
                frame.tags = joined(set(parted(tags)) & set(campaign.tag_names))
            elif at in shared:
                frame.wanted = campaign.overlap_annotators
            frames.append(frame)
        Frame.objects.bulk_create(frames)
    with work.commit():
        Campaign.objects.filter(pk=campaign.pk).update(state=Campaign.State.OPEN)
        learn(campaign)


def run_publishing(work: Work) -> None:
    campaign = work.job.campaigns.get()
    if campaign.state != Campaign.State.CLOSED:
        raise Refusal("The campaign was reopened. Finish it again.")
    check_finished(campaign)
    draft = Draft(campaign.version.dataset, work, parent=campaign.version)
    labelled = joined(campaign.tag_names)
    reasons, decided_by, removed = Counter[str](), Counter[str](), 0
    for item, state, tags, accepted in campaign.frames.values_list(
        "item_id", "state", "tags", "accepted"
    ):
        by, own = (
            (Entry.By.MODEL, accepted) if state == Frame.State.ACCEPTED else (Entry.By.PERSON, tags)
        )
        draft.entries[item] |= {
            "tags": own,
            "labelled": labelled,
            "tagged_by": by,
            "removed": own != progress.FIT,
        }
        reasons.update(parted(own))
        decided_by[by] += 1
        removed += own != progress.FIT
    report = {"campaign": campaign.name, "frames": decided_by.total(), "removed": removed}
    report |= {"reasons": dict(reasons.most_common()), "decided_by": decided_by}
    report |= {"alpha": progress.alphas(campaign), "audit": progress.audit(campaign)}
    with draft.publish(f"Cleansed by the campaign {campaign.name}", report) as version:
        Campaign.objects.filter(pk=campaign.pk).update(published=version)
