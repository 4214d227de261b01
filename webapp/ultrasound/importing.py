"""The import job's part in ultrasound: what the scans' inventory left out may be clips."""

from collections.abc import Iterator
from dataclasses import replace

from inference.frames.images import is_image
from inference.frames.video import is_video
from inference.progress import span
from inference.refusal import Refusal
from inference.sources import Source
from inference.ultrasound import clip as clips
from inference.ultrasound.formats import find_clip
from inference.ultrasound.formats.screens import is_mostly_grey
from inference.volumes.inventory import Inventory
from webapp.jobs.work import Work
from webapp.studies.importing.filing import Filed
from webapp.studies.models import Study
from webapp.ultrasound.drafts import Draft

BY_HAND = "If it is ultrasound, choose “Add ultrasound” on its study's page"


class ClipImport:
    """Reads and stores files at once. `save` writes the rows."""

    def __init__(self, inventory: Inventory, work: Work) -> None:
        self.inventory, self.work = inventory, work
        self.chosen = Study.objects.filter(pk=work.job.arguments.get("into_study")).first()
        self.drafts: dict[str, Draft] = {}
        self.reasons: dict[Source, str] = {}
        used: set[Source] = set()
        found, start = list(self._found()), 0.7 if inventory.scans else 0.2
        share = (0.95 - start) / max(len(found), 1)
        for done, clip in enumerate(found):
            try:
                draft = Draft(clip, work)
                if draft.key not in self.drafts:
                    draft.store(
                        span(work.progress, start + done * share, start + (done + 1) * share)
                    )
                    self.drafts[draft.key] = draft
                used.update(clip.sources)
            except Refusal as refusal:
                self._leave_out(clip.sources[0], refusal)
        inventory.left_out = [
            replace(each, reason=self.reasons[each.unread]) if each.unread in self.reasons else each
            for each in inventory.left_out
            if each.unread not in used
        ]

    def __len__(self) -> int:
        return len(self.drafts)

    def save(self, scans: list[Filed]) -> list[Filed]:
        """DICOM goes by its header. The rest joins the one study that its folder or zip holds."""
        filed: list[Filed] = []
        for draft in sorted(self.drafts.values(), key=lambda each: not each.clip.details):
            name = draft.clip.name
            near = {f.study for f in scans + filed if f.named and _folder(f.name) == _folder(name)}
            joined = near.pop() if len(near) == 1 and _folder(name) else None
            filed.append(draft.save(self.chosen or joined))
            if self.chosen and filed[-1].study.patient_id != self.chosen.patient_id:
                filed[-1].notes.append(f"{name} names another patient, and is filed under them.")
        return filed

    def _found(self) -> Iterator[clips.Clip]:
        unread = {each.unread.name: each.unread for each in self.inventory.left_out if each.unread}
        configurations = [each for name, each in unread.items() if name.lower().endswith(".xml")]
        for name, source in unread.items():
            try:
                # Discs and zips are full of previews and logos.
                if is_image(name) and not self.chosen:
                    self.reasons[source] = f"a picture, and not a DICOM file. {BY_HAND}"
                elif clip := find_clip(source, unread.get, configurations):
                    if is_video(name) and not self.chosen and not is_mostly_grey(clip):
                        self.reasons[source] = f"a video that is not mostly grey. {BY_HAND}"
                    else:
                        yield clip
            except Refusal as refusal:
                self._leave_out(source, refusal)

    def _leave_out(self, source: Source, refusal: Refusal) -> None:
        self.reasons[source] = f"not usable as ultrasound. {refusal}".rstrip(".")


def _folder(name: str) -> str:
    return name.partition("/")[0] if "/" in name else ""
