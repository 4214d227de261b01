"""A folder of smoky frames with their clear twins."""

from dataclasses import dataclass
from pathlib import Path

from inference.frames.collection import Item, described, files_in
from inference.frames.images import Picture, is_image, opened_image, read_image
from inference.frames.naming import paired, set_by_name
from inference.refusal import Refusal


@dataclass(frozen=True)
class Pair:
    smoky: Item
    clear: Path

    @property
    def kind(self) -> str:
        return set_by_name(self.smoky.name) or "pairs"

    def read(self) -> tuple[Picture, Picture]:
        return self.smoky.read(), read_image(self.clear)


def open_pairs(folder: Path) -> tuple[list[Pair], list[Path]]:
    """The pairs, and real smoke with no clear frame: alone in `smoky`, or under `unpaired`."""
    files = files_in(folder)
    found = [each for each in paired(filter(is_image, files)) if "smoky" in each]
    whole = {each["smoky"]: files[each["clear"]] for each in found if "clear" in each}
    if not whole:
        raise Refusal(
            f"{folder} holds no pairs: images of the same name in neighbouring folders called "
            "smoky and clear (or input and target)."
        )
    pairs = [Pair(item, whole[item.name]) for item in described(list(whole), files)]
    for pair in pairs:
        with opened_image(pair.clear, pair.clear.name) as clear:
            size = clear.size
        if size != pair.smoky.size():
            raise Refusal(f"{pair.smoky.name} and its clear frame differ in size.")
    unpaired = [each["smoky"] for each in found if "clear" not in each]
    unpaired += [name for name in files if set_by_name(name) == "unpaired" and is_image(name)]
    return pairs, [files[name] for name in unpaired]
