"""A scan that has been found but not yet read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from inference.sources import Source
from inference.volumes.volume import Volume

GENERIC = re.compile(
    r"([\W_]|anon[a-z]*|unknown|none|null|removed|deidentified|patient|name|test|id|no|na|x+"
    r"|john|jane|doe|0+|1$)*+",
    re.IGNORECASE,
)
"""What anonymisers and hurried people put in place of an ID or a name."""


@dataclass(frozen=True)
class Details:
    """What a scan's header says about it. Whatever it does not say is empty."""

    patient_id: str = ""
    patient_name: str = ""
    birth_date: str = ""
    sex: str = ""
    study_uid: str = ""
    study_date: str = ""
    study_description: str = ""
    accession: str = ""
    series_uid: str = ""
    series_number: str = ""
    series_description: str = ""
    modality: str = ""
    contrast_agent: str = ""
    acquired_s: float | None = None
    """Seconds since midnight, like `injected_s`."""

    injected_s: float | None = None

    @property
    def person(self) -> tuple[str, str, str]:
        return self.patient_id, self.patient_name.rstrip("^ ").casefold(), self.birth_date

    @property
    def lasting_identity(self) -> str | None:
        """The same in all of a person's studies, or None if strangers might share it."""
        identifier, name, birth_date = self.person
        named = not GENERIC.fullmatch(name) and name != identifier.casefold()
        born = birth_date.isdecimal() and not birth_date.endswith("0101")
        if GENERIC.fullmatch(identifier) or not (named or born):
            return None
        return "\\".join(self.person)


class Scan(Protocol):
    @property
    def name(self) -> str:
        """What messages call it."""

    @property
    def selector(self) -> str:
        """What `--series` calls it."""

    @property
    def details(self) -> Details: ...

    @property
    def sources(self) -> Sequence[Source]: ...

    def read(self) -> Volume: ...


@dataclass(frozen=True)
class LeftOut:
    name: str
    reason: str
    lone_slice: Source | None = None
    """Set if it is a good slice, which the rest of its series could still join."""

    unread: Source | None = None
    """Set if it is no scan, but may be ultrasound or belong with some."""
