"""The ray caster on a 512×512×986 volume, against VTK's CPU ray caster.

Picture quality is PSNR against the same renderer's own picture at a very fine step. VTK gets the
longest step at which it is as good as ours, or the shortest on the list if it never is.
"""

import asyncio
import time
from functools import partial

import numpy as np
from skimage.metrics import peak_signal_noise_ratio

from benchmarks.figures import Figure, Figures, against
from benchmarks.measuring import once, seconds
from benchmarks.scans import long_scan
from benchmarks.vtk_peer import VtkCaster
from inference.rendering.camera import orbit
from inference.rendering.caster import RayCaster
from inference.rendering.device import graphics_device
from inference.rendering.look import Look, Quality
from inference.rendering.presets import PRESETS, presets_for
from inference.streaming.encoder import Encoder, stamped
from inference.streaming.hologram import COARSEST_LEVEL, in_turn, moving_quality
from inference.streaming.pacing import BitRate, Ladder, rung

SIDE, HEADSET = 512, (1440, 936)
VTK_STEPS_MM = (3, 2.5, 2, 1.6, 1.3, 1.1, 0.9, 0.75, 0.6, 0.5, 0.4, 0.3)
CONVERGED = Quality(step_voxels=0.2, shade_every=0)


def run() -> Figures:
    scan = long_scan(986, 0.7, repeat_all=True)
    ours, peer = RayCaster(scan), VtkCaster(scan, SIDE)
    views = orbit(ours.centre, 1500, 1, turn_degrees=25, rise_degrees=10)
    for name, preset in presets_for(hounsfield=True).items():
        render = partial(ours.render, Look(preset), views, (SIDE, SIDE))
        quality = _psnr(render(CONVERGED), render(Quality()))
        peer.choose(preset)
        peer.render(views[0], 0.15)
        converged = peer.picture()
        for step_mm in VTK_STEPS_MM:
            peer.render(views[0], step_mm)
            if (theirs := _psnr(converged, peer.picture())) >= quality:
                break
        our_s = seconds(partial(render, Quality()))
        their_s = seconds(partial(peer.render, views[0], step_mm), warm_up=False)
        fine_s = seconds(partial(peer.render, views[0], 0.5), warm_up=False)
        peer_name = f"at {quality:.1f} dB. VTK at {theirs:.1f} dB, in {step_mm} mm steps,"
        yield against(name, our_s, peer_name, their_s)
        yield against(f"{name}, beside VTK at 0.5 mm", our_s, "VTK", fine_s, None)
    yield from _moving(ours)
    eyes = orbit(ours.centre, 1500, HEADSET[0] / HEADSET[1], stereo=True)
    on_a_gpu = graphics_device().adapter.info["adapter_type"] != "CPU"
    for name, preset in presets_for(hounsfield=True).items():
        render = partial(ours.render, Look(preset), eyes, HEADSET, Quality())
        rate, least = 1 / seconds(render, 50) if on_a_gpu else None, 300 if name == "bone" else 120
        yield Figure(f"{name}, stereo at 2×1440×936 on a GPU", rate, "a second", at_least=least)
    rate = asyncio.run(_shared(ours, HEADSET, 4, 300)) if on_a_gpu else None
    yield Figure("bone, each of four headsets on a GPU, encoded", rate, "a second", at_least=60)


async def _shared(caster: RayCaster, size: tuple[int, int], headsets: int, frames: int) -> float:
    """The slowest one's rate. As in a session, they render in turn and encode side by side."""

    async def rate(turn_degrees: float) -> float:
        encoder, look, started = Encoder(), Look(PRESETS["bone"]), time.perf_counter()
        for number in range(frames):
            turn = turn_degrees + number / 2
            eyes = orbit(caster.centre, 1500, size[0] / size[1], turn_degrees=turn, stereo=True)
            picture = await in_turn(partial(caster.render, look, eyes, size, Quality()))
            await asyncio.to_thread(encoder.encode, stamped(picture, number), BitRate.per_s, False)
        return frames / (time.perf_counter() - started)

    return min(await asyncio.gather(*(rate(360 * at / headsets) for at in range(headsets))))


def _moving(caster: RayCaster) -> Figures:
    """As a live session draws a view that turns, once it has adapted to this machine."""
    caster.prepare(COARSEST_LEVEL)
    for name, preset in presets_for(hounsfield=True).items():
        ladder, times = Ladder(), []
        for degrees in range(40):
            views = orbit(caster.centre, 1500, 1, turn_degrees=3 * degrees)
            step = rung((1024, 1024), ladder.number)
            quality = moving_quality(caster, views[0], 1024 / step.coarseness)
            render = partial(caster.render, Look(preset), views, step.size, quality)
            times.append(once(render))
            ladder.record(times[-1])
        rate = 1 / np.mean(times[10:])
        yield Figure(f"{name}, moving", rate, "a second", f"at {step.size}", at_least=20)


def _psnr(reference: np.ndarray, picture: np.ndarray) -> float:
    return float(peak_signal_noise_ratio(reference[..., :3], picture[..., :3]))
