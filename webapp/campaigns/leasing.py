"""Handing out frames, and taking in answers."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from inference.refusal import Refusal
from webapp.accounts.models import User
from webapp.campaigns.models import Assignment, Campaign, Frame, Participant
from webapp.core.batches import batches
from webapp.datasets.models import joined
from webapp.jobs.models import Job

LEASE = timedelta(minutes=20)
FIRST_LESSON, LESSON_GROWTH = 40, 1.4
ANSWER_FIELDS = [
    "expires_at",
    "answered",
    "withdrawn",
    "tags",
    "unsure",
    "comment",
    "seconds",
    "sequence",
]


def participant_of(campaign: Campaign, user: User) -> Participant:
    return campaign.participants.get_or_create(user=user, defaults={"name": user.display_name})[0]


def leases(campaign: Campaign) -> QuerySet[Assignment]:
    return Assignment.objects.filter(participant__campaign=campaign, expires_at__isnull=False)


@transaction.atomic
def lease_batch(
    campaign: Campaign, participant: Participant, besides: Collection[int] = ()
) -> list[int]:
    """Frames that they hold and have not answered, topped up with the next in rank.

    `besides` are on their screen already, so that the next batch can be fetched ahead.
    """
    campaign.require_open()
    now, size = timezone.now(), campaign.batch_size
    own = leases(campaign).filter(participant=participant)
    own.update(expires_at=now + LEASE)
    release(leases(campaign).filter(expires_at__lt=now))
    held = list(
        own.exclude(frame__in=besides).order_by("pk").values_list("frame_id", flat=True)[:size]
    )
    if len(held) == size:
        return held
    theirs = Assignment.objects.filter(frame=OuterRef("pk"), participant=participant)
    unseen = campaign.frames.filter(~Exists(theirs)).order_by("rank").values_list("pk", flat=True)
    fresh = list(unseen.filter(open=True)[: size - len(held)])
    # One gold frame in each batch, where nothing tells it from the others.
    if len(fresh) > 1 and not held and (gold := unseen.filter(gold=True).first()):
        fresh.insert(random.randrange(len(fresh)), gold)
        del fresh[size:]
    Assignment.objects.bulk_create(
        Assignment(frame_id=pk, participant=participant, expires_at=now + LEASE) for pk in fresh
    )
    reconsider(fresh)
    return held + fresh


def release(unanswered: QuerySet[Assignment]) -> None:
    if frames := list(unanswered.values_list("frame_id", flat=True)):
        unanswered.delete()
        reconsider(frames)


@transaction.atomic
def record(campaign: Campaign, participant: Participant, answers: Sequence[dict[str, Any]]) -> None:
    """An answer counts even if its lease ran out. With `tags` None, it is taken back."""
    campaign.require_open()
    newest = {each["frame"]: each for each in sorted(answers, key=lambda each: each["sequence"])}
    # Asked for the campaign too, SQLite would walk that index through all of its frames.
    homes = Frame.objects.filter(pk__in=newest).values_list("campaign_id", flat=True)
    if list(homes).count(campaign.pk) < len(newest):
        raise Refusal("Some of these frames are not in this campaign.")
    known, names = participant.assignments.filter(frame__in=newest), set(campaign.tag_names)
    sequences = dict(known.values_list("frame_id", "sequence"))
    rows = []
    for frame, each in newest.items():
        if each["sequence"] <= sequences.get(frame, 0):
            continue
        given = each["tags"] is not None
        if unknown := set(each["tags"] or ()) - names:
            # It was the campaign's until just now, or is a slip. Either way the owner should look.
            each |= {
                "unsure": True,
                "comment": f"{each['comment']} (Tagged {', '.join(sorted(unknown))}.)".strip(),
            }
        rows.append(
            Assignment(
                frame_id=frame,
                participant=participant,
                answered=given,
                expires_at=None if given else timezone.now() + LEASE,
                tags=joined(names & set(each["tags"])) if given else "",
                **{key: each[key] for key in ("unsure", "comment", "seconds", "sequence")},
            )
        )
    Assignment.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["frame", "participant"],
        update_fields=ANSWER_FIELDS,
    )
    reconsider([row.frame_id for row in rows])
    Campaign.objects.filter(pk=campaign.pk).update(answered=F("answered") + len(rows))
    if campaign.answered + len(rows) >= max(FIRST_LESSON, LESSON_GROWTH * campaign.learnt_from):
        learn(campaign)


def learn(campaign: Campaign) -> None:
    if (
        campaign.suggestions
        and not campaign.jobs.filter(kind="learn", state=Job.State.QUEUED).exists()
    ):
        Campaign.objects.filter(pk=campaign.pk).update(learnt_from=F("answered"))
        campaign.start("learn", "Learning from the answers")


def reconsider(frames: Sequence[int]) -> None:
    """Work out from its assignments each frame's verdict, and whether it needs more people."""
    for some in batches(frames):
        taken, changes = defaultdict(list), defaultdict(list)
        standing = Assignment.objects.filter(frame__in=some, withdrawn=False)
        for frame, *answer in standing.values_list("frame_id", "answered", "unsure", "tags"):
            taken[frame].append(answer)
        rows = Frame.objects.filter(pk__in=some).values_list(
            "pk", "wanted", "state", "tags", "accepted", "audit"
        )
        for pk, wanted, state, tags, accepted, audit in rows:
            if state == Frame.State.SETTLED:
                wanted = 0
            else:
                state, tags = _verdict(
                    [answer[1:] for answer in taken[pk] if answer[0]], bool(accepted)
                )
                wanted = int(audit) if accepted else wanted
            changes[state, tags, len(taken[pk]) < wanted].append(pk)
        for (state, tags, is_open), own in changes.items():
            Frame.objects.filter(pk__in=own).update(state=state, tags=tags, open=is_open)


def _verdict(answers: list[list[Any]], accepted: bool) -> tuple[str, str]:
    if not answers:
        return Frame.State.ACCEPTED if accepted else Frame.State.WAITING, ""
    if any(unsure for unsure, _ in answers) or len({tags for _, tags in answers}) > 1:
        return Frame.State.DISPUTED, ""
    return Frame.State.AGREED, answers[0][1]
