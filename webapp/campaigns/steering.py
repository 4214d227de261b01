"""What a cleansing campaign's owner can do. Each runs in the caller's transaction."""

import random
from collections.abc import Sequence
from typing import Any

from django.db.models import F, Q, Value
from django.db.models.functions import Replace
from django.utils import timezone

from inference.refusal import Refusal
from webapp.campaigns.leasing import LEASE, learn, leases, reconsider, release
from webapp.campaigns.models import Assignment, Campaign, Frame, Participant
from webapp.datasets.models import joined


def settle(campaign: Campaign, frame: Frame, tags: Sequence[str] | None, gold: bool) -> None:
    """The owner's word stands over all answers. With `tags` None, it is withdrawn."""
    if unknown := set(tags or ()) - set(campaign.tag_names):
        raise Refusal(f"This campaign has no tag {min(unknown)}.")
    frame.state = Frame.State.WAITING if tags is None else Frame.State.SETTLED
    frame.tags, frame.gold = joined(tags or ()), gold and tags is not None
    frame.save(update_fields=["state", "tags", "gold"])
    reconsider([frame.pk])


def reassign(campaign: Campaign, participant: Participant, to: Participant | None) -> None:
    """Their unanswered frames go to `to`, or to whoever comes next."""
    theirs = leases(campaign).filter(participant=participant)
    if to and to != participant:
        movable = theirs.exclude(frame__assignments__participant=to)
        movable.update(participant=to, sequence=0, expires_at=timezone.now() + 24 * LEASE)
    release(theirs)


def reopen(campaign: Campaign, participant: Participant) -> None:
    """All their answers stop counting, and other people get those frames."""
    answers = participant.assignments.filter(answered=True, withdrawn=False)
    frames = list(answers.values_list("frame_id", flat=True))
    answers.update(withdrawn=True)
    reconsider(frames)
    learn(campaign)


def change_tags(campaign: Campaign, tags: list[dict[str, Any]]) -> None:
    """A tag that answers use can get new instructions, and cannot go."""
    answers = Assignment.objects.filter(
        participant__campaign=campaign, answered=True, withdrawn=False
    )
    for name in set(campaign.tag_names) - {tag["name"] for tag in tags}:
        used = {"tags__contains": joined([name])}
        accepted = campaign.frames.filter(accepted__contains=joined([name]))
        if (
            answers.filter(**used).exists()
            or campaign.frames.filter(**used).exists()
            or accepted.exists()
        ):
            raise Refusal(
                f"Frames have the tag {name} already, so it cannot be removed or renamed."
            )
        suggesting = campaign.frames.filter(suggested__contains=joined([name]))
        suggesting.update(suggested=Replace("suggested", Value(joined([name])), Value(",")))
    campaign.tags = tags
    learn(campaign)


def accept(campaign: Campaign, certainty: float, sample: int) -> None:
    """Take the model's word where it is sure, and send a random sample of that to people."""
    if campaign.frames.exclude(accepted="").exists():
        raise Refusal(
            "Frames were accepted already. Take that back first, so that one audit covers all."
        )
    untouched = campaign.frames.filter(state=Frame.State.WAITING, assignments=None).exclude(
        suggested=""
    )
    sure = untouched.filter(Q(chance_unfit__lte=1 - certainty) | Q(chance_unfit__gte=certainty))
    if not (chosen := list(sure.values_list("pk", flat=True))):
        raise Refusal(
            "The model is that sure of no waiting frame. Lower the certainty, or let it learn more."
        )
    sure.update(accepted=F("suggested"), state=Frame.State.ACCEPTED, open=False)
    audited = random.sample(chosen, min(sample, len(chosen)))
    Frame.objects.filter(pk__in=audited).update(audit=True, open=True, rank=-1)


def take_back_acceptance(campaign: Campaign) -> None:
    accepted = campaign.frames.exclude(accepted="")
    frames = list(accepted.values_list("pk", flat=True))
    accepted.update(accepted="", audit=False)
    reconsider(frames)


def check_finished(campaign: Campaign) -> None:
    frames = campaign.frames
    lacks = {
        "have no answer yet": frames.filter(state=Frame.State.WAITING),
        "are disputed. Settle them first": frames.filter(state=Frame.State.DISPUTED),
        "of the audit have no answer yet": frames.filter(state=Frame.State.ACCEPTED, audit=True),
    }
    for lack, own in lacks.items():
        if count := own.count():
            raise Refusal(f"{count:,} frames {lack}.")
