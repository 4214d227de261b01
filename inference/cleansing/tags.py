"""The reasons to remove a frame. The first six are the virtual-to-real paper's (section 2.2.2)."""

import re
from collections.abc import Sequence

from inference.refusal import Refusal
from inference.tables import Row, as_key, as_truth

DEFAULT_TAGS = {
    "endoscope": "Part of the endoscope itself shows: its shaft in retroflexion, or a cap.",
    "tool": "Any instrument shows, even at the edge: forceps, snare, needle or clip.",
    "faeces": "Stool lies on the wall or the lens. Ignore a few specks.",
    "fluid": "A pool, foam or blood hides part of the wall. A wet shine is fine.",
    "narrow_band": "Not white light: narrow-band imaging, FICE, or a dye.",
    "magnified": "Taken in the magnifying mode, so that pits and capillaries fill the frame.",
    "blur": "Out of focus or smeared by motion, so that no fine detail is left.",
    "smoke": "Smoke or haze veils any part of the frame.",
}
SYNONYMS = {
    **dict.fromkeys(["nbi", "fice", "dye", "narrowband"], "narrow_band"),
    **{"blurred": "blur", "blurry": "blur", "feces": "faeces", "smoky": "smoke", "tools": "tool"},
}
NO_TAG = {"", "none", "none_noticed"}
MOST_TAGS = 20


def tag_name(text: str) -> str:
    key = as_key(text)
    if not re.fullmatch(r"\w{0,40}", key):
        raise Refusal(f'"{text[:50]}" cannot be a tag: use up to 40 letters, digits and spaces.')
    return SYNONYMS.get(key, key)


def parse_tags(text: str) -> list[str]:
    return sorted({tag_name(part) for part in re.split(r"[;,+|]", text)} - NO_TAG)


def known_tags(row: Row, tags: Sequence[str]) -> dict[str, bool]:
    """What a table's row says of each tag. A `labelled` cell limits that to those it lists.

    Tags that were taken on a model's word teach and score nothing.
    """
    if "tags" not in row or row.get("tagged_by") in {"nobody", "model"}:
        return {}
    present = parse_tags(row["tags"])
    labelled = {*parse_tags(row["labelled"]), *present} if row.get("labelled") else tags
    return {tag: tag in present for tag in tags if tag in labelled}


def is_kept(row: Row, name: str) -> bool:
    """By its `keep` cell or, without one, if it has no tag."""
    if keep := row.get("keep"):
        return as_truth(keep, f'"keep" for {name}')
    return not parse_tags(row.get("tags", ""))
