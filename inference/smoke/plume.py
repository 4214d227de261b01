"""A plume of smoke, simulated as an incompressible fluid (Stam, 1999) in a cube from -1 to 1."""

import numpy as np
import torch
from torch.nn import functional

FLOW_CELLS, SMOKE_CELLS = 20, 64
FADING, DRAG = 0.985, 0.96


def _places(cells: int, device: torch.device) -> torch.Tensor:
    """The x, y and z of each cell, indexed [z, y, x]."""
    axis = (torch.arange(cells, device=device) + 0.5) / cells * 2 - 1
    return torch.stack(torch.meshgrid(axis, axis, axis, indexing="ij")[::-1])


def sampled(field: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """Each channel of `field` at `places`, whose first axis is x, y and z."""
    grid = places.movedim(0, -1)[None]
    return functional.grid_sample(field[None], grid, align_corners=False)[0]


class Plume:
    """Hot smoke puffs from a wandering tip, rises, and is stirred by the insufflator's gas."""

    def __init__(self, random: np.random.Generator, device: torch.device) -> None:
        self.random, self.device = random, device
        self.coarse, self.fine = _places(FLOW_CELLS, device), _places(SMOKE_CELLS, device)
        self.velocity, self.density = torch.zeros_like(self.coarse), torch.zeros_like(self.fine[:1])
        # Smoke leaves softly, or the walls of the cube would show.
        self.fading = FADING * (1 - 0.3 * self.fine**10).prod(0)
        self.tip = random.uniform((-0.3, -0.55, -0.3), (0.3, -0.2, 0.3))
        self.tip_radius, self.stirring = random.uniform(0.08, 0.16), random.uniform(0.5, 1.3)
        self.jet = random.normal((0, 0.02, 0), 0.012)
        waves = torch.fft.fftfreq(FLOW_CELLS, device=device)
        self.waves = torch.stack(torch.meshgrid(waves, waves, waves, indexing="ij")[::-1])
        self.squared = self.waves.square().sum(0).clamp(min=1e-9)
        # The strongest eddies are about a third of the cube across.
        self.eddies = self.squared * (-self.squared / 0.018).exp()
        self.eddies /= self.eddies.square().mean().sqrt()

    def advance(self) -> None:
        self.tip = (self.tip + self.random.normal(0, 0.025, 3)).clip(-0.6, 0.6)
        self.density += self.random.gamma(1.5) * self._near_tip(self.fine, self.tip_radius)
        push = self._near_tip(self.coarse, 0.25) * self._vector(self.jet)
        heat = functional.adaptive_avg_pool3d(self.density, FLOW_CELLS)[0]
        push[1] += 0.004 * heat.clamp(max=1)
        noise = torch.from_numpy(self.random.standard_normal(push.shape, np.float32)).to(push)
        carried = DRAG * sampled(self.velocity, self.coarse - self.velocity)
        spectrum = torch.fft.fftn(carried + push, dim=(1, 2, 3))
        spectrum += 0.014 * self.stirring * self.eddies * torch.fft.fftn(noise, dim=(1, 2, 3))
        # Gas cannot be squeezed, so no wave may move it along that wave's own direction.
        spectrum -= self.waves * (self.waves * spectrum).sum(0) / self.squared
        self.velocity = torch.fft.ifftn(spectrum, dim=(1, 2, 3)).real.contiguous()
        flow = functional.interpolate(self.velocity[None], SMOKE_CELLS, mode="trilinear")[0]
        self.density = self.fading * sampled(self.density, self.fine - flow)

    def _vector(self, values: np.ndarray) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device)[:, None, None, None]

    def _near_tip(self, places: torch.Tensor, radius: float) -> torch.Tensor:
        squared = (places - self._vector(self.tip)).square().sum(0)
        return (-squared / radius**2).clamp(min=-30).exp()
