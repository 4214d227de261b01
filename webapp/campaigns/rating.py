"""Rating studies: who sees what, in which order, and what it comes to."""

import random
from collections import defaultdict
from datetime import timedelta
from itertools import chain, zip_longest
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from inference.intervals import proportion
from inference.ratings import QUESTIONS, mean_rating
from inference.refusal import Refusal
from webapp.accounts.models import digest_of
from webapp.campaigns.models import Assignment, Campaign, Frame, Participant, new_secret

MOST_ITEMS, MOST_RATERS = 2000, 1000
EVERYONE = "Everyone"


def open_study(study: Campaign, days: int) -> None:
    """At most 2,000 items of each set, drawn at random. Call in a transaction."""
    for version in filter(None, [study.version, study.against]):
        kinds = (
            ["pairs"] if study.kind == Campaign.Kind.RELIABILITY else ["images", "clips", "pairs"]
        )
        version.require(*kinds, use=f"A {study.kind} study")
        items = list(version.entries.filter(removed=False).values_list("item_id", flat=True))
        drawn = random.sample(items, min(len(items), MOST_ITEMS))
        frames = (Frame(campaign=study, item_id=item, condition=version.title) for item in drawn)
        Frame.objects.bulk_create(frames, ignore_conflicts=True)
    study.state = Campaign.State.OPEN
    renew_link(study, days)


def renew_link(study: Campaign, days: int) -> None:
    """The old link stops working. With no days, so do the raters who came by it."""
    study.link_secret, study.link_expires_at = new_secret(), timezone.now() + timedelta(days=days)
    study.save()


def link_of(study: Campaign) -> str:
    return f"{settings.SITE_URL}/rate#{study.pk}.{study.link_secret}"


@transaction.atomic
def admit(study: Campaign, name: str, group: str) -> str:
    """The new rater's secret. They get equally many of each set, the least rated, shuffled."""
    if study.groups and group not in study.groups:
        raise Refusal(f"Choose your group: {' or '.join(study.groups)}.")
    if (count := study.participants.count()) >= MOST_RATERS:
        raise Refusal(f"This study has its {MOST_RATERS:,} raters.")
    secret = new_secret()
    rater = study.participants.create(
        name=name or f"Rater {count + 1}",
        group=group if study.groups else "",
        digest=digest_of(secret),
    )
    by_condition = defaultdict(list)
    frames = list(study.frames.annotate(given=Count("assignments")))
    for frame in sorted(random.sample(frames, len(frames)), key=lambda frame: frame.given):
        by_condition[frame.condition].append(frame)
    in_turn = chain.from_iterable(zip_longest(*by_condition.values()))
    chosen = [frame for frame in in_turn if frame][: study.batch_size]
    random.shuffle(chosen)
    Assignment.objects.bulk_create(
        Assignment(frame=frame, participant=rater, position=at) for at, frame in enumerate(chosen)
    )
    return secret


def rate(rater: Participant, assignment: Assignment, values: dict[str, int], comment: str) -> None:
    questions = {question.key: question for question in QUESTIONS[rater.campaign.kind]}
    if values.keys() != questions.keys() or any(
        not 0 <= v < len(questions[k].options) for k, v in values.items()
    ):
        raise Refusal("Answer every question with one of its options.")
    for key, question in questions.items():
        if key.endswith("_kept") and values[key] > values[key.replace("_kept", "_in_source")]:
            raise Refusal(f"{question.text}: that is more than the source has.")
    assignment.values, assignment.comment, assignment.answered = values, comment, True
    assignment.save()


def ratings(study: Campaign) -> QuerySet[Assignment]:
    given = Assignment.objects.filter(participant__campaign=study, answered=True)
    return given.select_related("participant", "frame__item").order_by("participant", "position")


def results(study: Campaign) -> list[dict[str, Any]]:
    """For each question, set and group of raters: the mean, and each option's share."""
    cells = defaultdict(list)
    for rating in ratings(study):
        for group in {EVERYONE, rating.participant.group or EVERYONE}:
            cells[group != EVERYONE, group, rating.frame.condition].append(rating)
    rows = []
    for question in QUESTIONS[study.kind]:
        for (_, group, condition), own in sorted(cells.items()):
            values = [each.values[question.key] for each in own]
            raters = [each.participant_id for each in own]
            rows.append(
                {"question": question.key, "condition": condition, "group": group}
                | {"ratings": len(own), "raters": len(set(raters))}
                | {"mean": mean_rating(raters, [each.frame_id for each in own], values)}
                | {
                    "shares": [
                        proportion(values.count(at), len(values))
                        for at in range(len(question.options))
                    ]
                }
            )
    return rows
