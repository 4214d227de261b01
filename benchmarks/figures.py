"""What a benchmark yields: each figure, with its peer or baseline and its target."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Figure:
    name: str
    value: float | None
    """None where this machine cannot measure it."""

    unit: str = ""
    beside: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def missed(self) -> bool:
        if self.value is None:
            return False
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)

    def __str__(self) -> str:
        limits = ("≥", self.at_least), ("≤", self.at_most)
        target = " ".join(f"{sign} {short(limit)}" for sign, limit in limits if limit is not None)
        if self.value is None:
            return f"{self.name:62}{'unmeasured':22}{target}"
        verdict = target and f"{target} {'MISSED' if self.missed else 'met'}"
        return f"{self.name:62}{f'{short(self.value)} {self.unit}':22}{verdict:16}{self.beside}"


Figures = Iterator[Figure]


def short(value: float) -> str:
    """Three significant digits, or the whole number."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def against(
    name: str, own_s: float, peer: str, peer_s: float, at_least: float | None = 2
) -> Figure:
    """The goal is twice the best peer's speed, unless another is given."""
    beside = f"{short(own_s)} s; {peer} {short(peer_s)} s"
    return Figure(name, peer_s / own_s, "times as fast", beside, at_least=at_least)


def slow_end(name: str, times_ms: list[float], at_most: float | None = None) -> Figure:
    median, slow = np.percentile(times_ms, [50, 95])
    beside = f"median {short(median)}, longest {short(max(times_ms))}, of {len(times_ms):,}"
    return Figure(f"{name}, 95th percentile", slow, "ms", beside, at_most=at_most)
