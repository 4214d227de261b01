"""One loaded series, and the single thread on which all of a session's rendering takes turns."""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from inference.choices import Point
from inference.planning.figures import PLANNED_STRUCTURES
from inference.rendering.camera import View
from inference.rendering.caster import RayCaster
from inference.rendering.levels import CHANNELS
from inference.rendering.look import Look, Plane, Quality
from inference.rendering.presets import presets_for
from inference.streaming.library import Loaded
from inference.streaming.messages import Ray
from inference.streaming.scene import Scene, Structure, Subject
from inference.volumes.structures import colour_of, is_liver

COARSEST_LEVEL = 3
Result = TypeVar("Result")
_renderer = ThreadPoolExecutor(1, "renderer")


async def in_turn(work: Callable[[], Result]) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_renderer, work)


@dataclass(frozen=True, eq=False)
class Hologram:
    caster: RayCaster
    subject: Subject

    @classmethod
    def of(cls, loaded: Loaded) -> "Hologram":
        nested = is_liver(loaded.structures)
        caster = RayCaster(loaded.scan, loaded.labels, nested, resected=loaded.resected)
        caster.prepare(COARSEST_LEVEL)
        names = PLANNED_STRUCTURES if loaded.resected else loaded.structures
        if len(names) > CHANNELS:
            names = [*names[: CHANNELS - 1], "others"]
        subject = Subject(
            **loaded.caption.model_dump(),
            centre_ras_mm=caster.centre.tolist(),
            size_mm=caster.size_mm.tolist(),
            oriented=loaded.scan.oriented,
            structures=[Structure(name=n, colour=colour_of(at + 1)) for at, n in enumerate(names)],
            presets={name: each.title for name, each in presets_for(caster.hounsfield).items()},
            notes=[*loaded.scan.notes, *caster.notes],
        )
        return cls(caster, subject)

    def look(self, scene: Scene) -> Look:
        presets = presets_for(self.caster.hounsfield)
        planes: list[Plane] = []
        for cut in scene.slices:
            sign = 1 if cut.keep_low else -1
            at_mm = self.caster.centre[cut.axis] + (cut.at - 0.5) * self.caster.size_mm[cut.axis]
            x, y, z = sign * np.eye(3)[cut.axis]
            planes.append((x, y, z, sign * at_mm))
        return Look(
            presets.get(scene.preset) or next(iter(presets.values())),
            scene.brightness,
            scene.show_scan,
            frozenset(scene.hidden_labels),
            tuple(planes),
        )

    async def pick(self, scene: Scene, ray: Ray) -> Point | None:
        point = await in_turn(
            lambda: self.caster.pick(self.look(scene), View.along(ray.origin, ray.direction))
        )
        return None if point is None else tuple(point.round(2).tolist())


def moving_quality(caster: RayCaster, view: View, rows: float) -> Quality:
    """For a picture so many rows high: voxels smaller than its pixels would be wasted."""
    distance_mm = np.linalg.norm(view.eye - caster.centre)
    ahead = view.corner + (view.across + view.down) / 2
    pixel_mm = distance_mm * np.linalg.norm(view.down) / np.linalg.norm(ahead) / rows
    level = round(math.log2(max(pixel_mm / caster.finest_mm, 1)))
    return Quality(level=min(level, COARSEST_LEVEL), shade_every=0.3)
