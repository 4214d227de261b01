"""What a translator is trained to lower."""

import torch
from torch.nn import functional

STRONG_EDGE = 0.05


def adversarial(logits: list[torch.Tensor], real: bool, objective: str) -> torch.Tensor:
    """One of the two terms of the virtual-to-real paper's equation 1, negated: -log D for what
    should pass as real, and -log(1 - D) for what should not. Or least squares in their place."""
    if objective == "squares":
        terms = [(each - float(real)).square().mean() for each in logits]
    else:
        terms = [functional.softplus(-each if real else each).mean() for each in logits]
    return torch.stack(terms).mean()


def cycle(returned: torch.Tensor, original: torch.Tensor) -> torch.Tensor:
    """One term of equation 2, on CycleGAN's scale of -1 to 1."""
    return 2 * (returned - original).abs().mean()


def shading(result: torch.Tensor, source: torch.Tensor) -> torch.Tensor:
    """Local contrast and correlation at a quarter and an eighth of the size. A fold or a polyp
    that is lost raises it, and so does one that is invented."""
    terms = []
    for step in 4, 8:
        x, y = (
            functional.avg_pool2d(each.mean(1, keepdim=True), step) for each in (result, source)
        )
        moments = functional.avg_pool2d(torch.cat([x, y, x * x + y * y, x * y], 1), 5, 1)
        mean_x, mean_y, squares, product = moments.unbind(1)
        agreement = 2 * (product - mean_x * mean_y) + 1e-3
        terms.append(1 - (agreement / (squares - mean_x**2 - mean_y**2 + 1e-3)).mean())
    return torch.stack(terms).mean()


def lost_edges(result: torch.Tensor, source: torch.Tensor) -> torch.Tensor:
    """How far the source's strong edges, such as a suture's, fall short in the result."""
    found, wanted = _slopes(result), _slopes(source)
    strength = wanted.square().sum(0)
    strong = (strength > STRONG_EDGE**2).float()
    kept = (found * wanted).sum(0) / (strength + 1e-6)
    return ((0.9 - kept).relu() * strong).sum() / (strong.sum() + 100)


def unsteadiness(
    before: torch.Tensor, after: torch.Tensor, places: torch.Tensor, matched: torch.Tensor
) -> torch.Tensor:
    """The warping error along the source's flow."""
    grid = (2 * places + 1) / places.shape[1] - 1
    carried = functional.grid_sample(before, grid, padding_mode="border", align_corners=False)
    return ((after - carried).abs().mean(1) * matched).mean()


def _slopes(frames: torch.Tensor) -> torch.Tensor:
    grey = frames.mean(1)
    return (
        torch.stack(
            [grey[:, 1:-1, 2:] - grey[:, 1:-1, :-2], grey[:, 2:, 1:-1] - grey[:, :-2, 1:-1]]
        )
        / 2
    )
