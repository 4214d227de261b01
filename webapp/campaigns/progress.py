"""How a cleansing campaign stands. For its owner only, as it draws on everyone's answers."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, F, Q, Sum

from inference.cleansing.agreement import error_bound, krippendorff_alpha
from webapp.campaigns.models import Assignment, Campaign, Frame
from webapp.datasets.models import joined

VERDICT = "keep or remove"
FIT = joined([])


def states(campaign: Campaign) -> dict[str, int]:
    counts = dict(campaign.frames.values_list("state").annotate(Count("pk")))
    return {state: counts.get(state, 0) for state in Frame.State.values}


def annotators(campaign: Campaign) -> list[dict[str, Any]]:
    counted = Q(assignments__answered=True, assignments__withdrawn=False)
    rows = (
        campaign.participants.order_by("name")
        .values("id", "name")
        .annotate(
            answered=Count("assignments", filter=counted),
            leased=Count("assignments", filter=Q(assignments__expires_at__isnull=False)),
            unsure=Count("assignments", filter=counted & Q(assignments__unsure=True)),
            seconds=Sum("assignments__seconds", filter=counted, default=0),
        )
    )
    gold = Assignment.objects.filter(
        frame__in=campaign.frames.filter(gold=True), answered=True, unsure=False
    )
    tested = gold.values_list("participant").annotate(
        Count("pk"), right=Count("pk", filter=Q(tags=F("frame__tags")))
    )
    marks = {pk: {"gold": count, "gold_right": right} for pk, count, right in tested}
    return [
        {**row, "per_minute": 60 * row["answered"] / row["seconds"] if row["seconds"] else None}
        | marks.get(row["id"], {"gold": 0, "gold_right": 0})
        for row in rows
    ]


def alphas(campaign: Campaign) -> dict[str, float | None]:
    """Over the frames that were sent blind to several people."""
    units = defaultdict(list)
    shared = campaign.frames.filter(wanted__gt=1)
    answers = Assignment.objects.filter(
        frame__in=shared, answered=True, withdrawn=False, unsure=False
    )
    for frame, tags in answers.values_list("frame_id", "tags"):
        units[frame].append(tags)
    found = {
        name: krippendorff_alpha([f",{name}," in tags for tags in unit] for unit in units.values())
        for name in campaign.tag_names
    }
    return {
        VERDICT: krippendorff_alpha([tags != FIT for tags in unit] for unit in units.values())
    } | found


def audit(campaign: Campaign) -> dict[str, Any] | None:
    """An error is a wrong verdict, keep or remove. The bound holds once the whole sample is in."""
    sample = list(campaign.frames.filter(audit=True).values_list("state", "tags", "accepted"))
    if not sample:
        return None
    decided = [
        (tags, accepted) for state, tags, accepted in sample if state in {"agreed", "settled"}
    ]
    errors = sum((tags == FIT) != (accepted == FIT) for tags, accepted in decided)
    return {
        "accepted": campaign.frames.exclude(accepted="").count(),
        "sample": len(sample),
        "audited": len(decided),
        "wrong": errors,
        "bound": error_bound(errors, len(decided)) if len(decided) == len(sample) else None,
    }
