"""A CT's contrast phase, from its header or from how its liver compares with its fellows'."""

import re
from collections.abc import Sequence
from enum import StrEnum

from inference.volumes.scan import Details


class Phase(StrEnum):
    """In the order in which they suit liver analysis."""

    PORTAL = "portal venous"
    UNKNOWN = "unknown"
    DELAYED = "delayed"
    ARTERIAL = "arterial"
    UNENHANCED = "unenhanced"


WORDS = {
    Phase.UNENHANCED: r"nati[fv]e?|plain|unenhanced|(non|no|pre|ohne|sans|sin|w o|without) ?"
    r"(con|contrast[eo]?|km|iv|ce|injection)|ncct|nect",
    Phase.ARTERIAL: r"art|arteri\w*|artériel\w*|hap|angio\w*|cta",
    Phase.PORTAL: r"port\w*|ven|ven[oöe]\w*|veineu\w*|pvp?",
    Phase.DELAYED: r"delay\w*|late(?! art)|equilib\w*|spät\w*|spaet\w*|tardi\w*|\d+ ?min",
}
DELAY_S = {Phase.ARTERIAL: (10, 48), Phase.PORTAL: (55, 100), Phase.DELAYED: (120, 1200)}
ENHANCED_HU = 12
"""A liver this much brighter than in another pass has taken up contrast."""


def stated_phase(details: Details) -> Phase:
    """By the time since injection if recorded, since several phases may share a description."""
    if details.acquired_s and details.injected_s:
        delay_s = (details.acquired_s - details.injected_s + 43200) % 86400 - 43200
        if delay_s < 0:
            return Phase.UNENHANCED
        for phase, (earliest, latest) in DELAY_S.items():
            if earliest <= delay_s <= latest:
                return phase
    words = re.sub(r"[\W_]+", " ", details.series_description.lower())
    named = [phase for phase, pattern in WORDS.items() if re.search(rf"\b({pattern})\b", words)]
    return named[0] if len(named) == 1 else Phase.UNKNOWN


def compared_phases(details: Sequence[Details], liver_hu: Sequence[float]) -> list[Phase]:
    """The phases of one study's scans of the liver.

    The liver is brightest in the portal venous phase, and time orders the others around it.
    """
    stated = [stated_phase(each) for each in details]
    names = [each.series_description for each in details]
    for index, each in enumerate(details):
        # A description that several passes share says nothing about any one of them.
        passes = {d.acquired_s for d in details if d.series_uid == each.series_uid}
        if names.count(names[index]) > 1 and len(passes) > 1 and not each.injected_s:
            stated[index] = Phase.UNKNOWN
    peak = max(range(len(details)), key=liver_hu.__getitem__)
    if liver_hu[peak] - min(liver_hu) < ENHANCED_HU:
        return stated
    peak_s = details[peak].acquired_s
    if Phase.PORTAL not in stated and stated[peak] == Phase.UNKNOWN:
        stated[peak] = Phase.PORTAL
    if stated[peak] != Phase.PORTAL or not peak_s:
        return stated

    def by_time(acquired_s: float | None) -> Phase:
        if not acquired_s:
            return Phase.UNKNOWN
        if abs(acquired_s - peak_s) < 15:
            return Phase.PORTAL
        if acquired_s > peak_s:
            return Phase.DELAYED
        return Phase.ARTERIAL if peak_s - acquired_s < 55 else Phase.UNENHANCED

    return [
        by_time(each.acquired_s) if phase == Phase.UNKNOWN else phase
        for each, phase in zip(details, stated, strict=True)
    ]
