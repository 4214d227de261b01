"""The dataset versions that a task works on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from inference.progress import Progress, span
from inference.refusal import Refusal
from inference.splits import Split
from webapp.accounts.models import Team
from webapp.datasets.folders import write_folder
from webapp.datasets.models import Version

Inputs = Mapping[str, Sequence[Any]]


def versions_of(inputs: Inputs, team: Team) -> dict[str, list[Version]]:
    found = {}
    for folder, ids in inputs.items():
        found[folder] = list(Version.objects.filter(team=team, draft="", pk__in=ids).order_by("pk"))
        if len(found[folder]) < len(set(ids)):
            raise Refusal("A dataset version was deleted, or is another team's. Choose again.")
    return found


def checked(
    inputs: Inputs, wanted: Mapping[str, Sequence[str]], team: Team, use: str, split: Split
) -> dict[str, Any]:
    """A row's fields for them. What does not fit is refused before any job starts."""
    if {folder for folder, ids in inputs.items() if ids} != wanted.keys():
        needs = " and ".join(f'"{folder}"' for folder in wanted)
        raise Refusal(f"{use} needs a dataset version for {needs}.")
    found = versions_of({folder: inputs[folder] for folder in wanted}, team)
    for folder, versions in found.items():
        for version in versions:
            version.require(*wanted[folder], use=use)
        if len(versions) > 1 and "volumes" in wanted[folder]:
            raise Refusal("Choose one dataset of volumes. Several can be added to one.")
        if not any(version.summary["splits"].get(split) for version in versions):
            raise Refusal(
                f"{versions[0].title} has no {split} split. It needs more patients or videos."
            )
    return {
        "inputs": {
            folder: [str(version.pk) for version in versions] for folder, versions in found.items()
        },
        "data": "; ".join(version.title for versions in found.values() for version in versions),
    }


def write_inputs(
    inputs: Inputs, team: Team, folder: Path, progress: Progress, **options: Any
) -> Path:
    """The task's data folder."""
    placed = [
        (name, version)
        for name, own in sorted(versions_of(inputs, team).items())
        for version in own
    ]
    for done, (name, version) in enumerate(placed):
        own = folder if name == "data" else folder / name
        if len(inputs[name]) > 1:
            own /= f"{done + 1} {''.join(filter(str.isalnum, version.dataset.name))[:40]}"
        write_folder(
            version, own, span(progress, done / len(placed), (done + 1) / len(placed)), **options
        )
    return folder


def terms_of(inputs: Inputs, team: Team) -> dict[str, str]:
    """The datasets' credit and licence, for a model's card."""
    versions = [version for own in versions_of(inputs, team).values() for version in own]
    credits = (f"{v.title} ({v.dataset.credit})" if v.dataset.credit else v.title for v in versions)
    licences = dict.fromkeys(version.dataset.licence or "not stated" for version in versions)
    return {"credit": "; ".join(credits), "licence": "; ".join(licences)}
