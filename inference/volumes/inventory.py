"""Sort whatever a user brings into scans, by content and not by file name."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from inference.refusal import Refusal
from inference.sources import Source, is_system_file, sources_at, unpacked
from inference.volumes.dicom.instance import Instance, read_instance
from inference.volumes.dicom.sorting import Incomplete, sort_instances
from inference.volumes.formats.files import Siblings, beside, find_file_scan
from inference.volumes.scan import LeftOut, Scan
from inference.volumes.volume import Volume

ULTRASOUND = "ultrasound, which is no scan and may have a name burnt into its pictures"
SWEEP = "a tracked ultrasound sweep; `viscera compound` makes a volume of it"


@dataclass
class Inventory:
    scans: list[Scan] = field(default_factory=list)
    segmentations: list[Instance] = field(default_factory=list)
    incomplete: list[Incomplete] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def why_no_scan(self) -> str:
        if self.incomplete:
            return self.incomplete[0].problem
        if not self.left_out:
            return "There is no scan here. Choose DICOM, NIfTI, NRRD or MetaImage files."
        first, others = self.left_out[-1], len(self.left_out) - 1
        more = f" Nor does any of the other {others} files hold a scan." if others else ""
        return f"{first.name} is {first.reason}.{more}"

    def matching(self, series: str) -> list[Scan]:
        found = [
            scan
            for scan in self.scans
            if series in {scan.selector, scan.details.series_number, scan.details.series_uid}
        ]
        for broken in self.incomplete:
            if not found and series in {broken.details.series_number, broken.details.series_uid}:
                raise Refusal(broken.problem)
        if not found:
            raise Refusal(f"There is no series {series}. {choices(self.scans)}")
        return found


def take_inventory(
    sources: Sequence[Source],
    siblings: Siblings | None = None,
    earlier: Callable[[list[Instance]], list[Instance]] = lambda _: [],
) -> Inventory:
    """`siblings` finds a file that another names; by default, only among `sources`.

    `earlier` gives the slices of the same series that came before. Of two copies, they are kept.
    """
    siblings = siblings or {source.name: source for source in sources}.get
    found, instances, unknown = Inventory(), [], []
    for source in sources:
        if is_system_file(source):
            found.left_out.append(LeftOut(source.name, "an operating system's own file"))
        elif instance := read_instance(source):
            if instance.is_ultrasound:
                found.left_out.append(LeftOut(source.name, ULTRASOUND, unread=source))
            else:
                instances.append(instance)
        elif not (scan := find_file_scan(source, siblings)):
            unknown.append(source)
        elif scan.is_sweep:
            found.left_out.append(LeftOut(source.name, SWEEP, unread=source))
        else:
            found.scans.append(scan)
    used = {source for scan in found.scans for source in scan.sources}
    reason = "not a DICOM, NIfTI, NRRD or MetaImage file"
    found.left_out += [
        LeftOut(each.name, reason, unread=each) for each in unknown if each not in used
    ]
    found.segmentations = [each for each in instances if each.modality == "SEG"]
    images = [each for each in instances if each.modality != "SEG"]
    stacks, found.incomplete, left_out = sort_instances([*earlier(images), *images])
    found.scans += stacks
    found.left_out += left_out
    return found


@contextmanager
def inventory_at(path: Path) -> Iterator[Inventory]:
    """The scans in a file, folder or zip. They can be read until the block ends."""
    with tempfile.TemporaryDirectory(prefix="viscera-") as scratch:
        sources = unpacked(sources_at(path), Path(scratch))
        alone = [source.path for source in sources] == [path]
        inventory = take_inventory(sources, beside(path) if alone else None)
        if not inventory.scans:
            raise Refusal(inventory.why_no_scan())
        yield inventory


@contextmanager
def scan_at(path: Path, series: str | None) -> Iterator[Scan]:
    """The only scan at `path`, or the one that `series` names."""
    with inventory_at(path) as inventory:
        scans = inventory.matching(series) if series else inventory.scans
        if inventory.incomplete and not series:
            raise Refusal(f"{inventory.incomplete[0].problem} Or: {choices(scans)}")
        if len(scans) > 1:
            raise Refusal(f"{path.name} holds {len(scans)} scans. {choices(scans)}")
        yield scans[0]


def read_scan(path: Path, series: str | None = None) -> Volume:
    with scan_at(path, series) as scan:
        return scan.read()


def choices(scans: Sequence[Scan]) -> str:
    listed = "; ".join(f"{scan.selector} for {scan.name}" for scan in scans)
    return f"Choose with --series: {listed}."
