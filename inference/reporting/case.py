"""All that a report says, apart from its pictures."""

from dataclasses import dataclass
from datetime import date

from inference.liver.report import Report
from inference.planning.cuts import Cuts
from inference.planning.figures import Resection


@dataclass(frozen=True)
class Planned:
    cuts: Cuts
    resection: Resection
    by: str = ""
    """Who planned it, and when."""


@dataclass(frozen=True)
class Case:
    patient: str
    details: dict[str, str]
    """What identifies the patient, the study and the version. Empty ones are left out."""

    report: Report
    approval: str = ""
    """Who approved it, and when."""

    plan: Planned | None = None

    @property
    def status(self) -> str:
        return f"Approved by {self.approval}" if self.approval else "Not approved"

    def facts(self) -> dict[str, str]:
        model = self.report.model
        made = f"Model {model.name} ({model.sha256[:8]})" if model else "Imported"
        return {name: text for name, text in {**self.details, "Labels": made}.items() if text}


def joined(*texts: str) -> str:
    return " · ".join(filter(None, texts))


def day_text(day: date | None) -> str:
    return f"{day.day} {day:%b %Y}" if day else ""
