"""One way of the cycle: a generator and the critics of what it makes."""

from dataclasses import dataclass

import torch
from torch import nn

from inference.translation import critics, losses
from inference.translation.settings import TranslationSettings


@dataclass(frozen=True)
class Translated:
    runs: list[torch.Tensor]
    """What each run of the generator gave, as stacked frames."""

    @property
    def of_interest(self) -> list[torch.Tensor]:
        """The last frame of each run, which is what a video would show."""
        return [run[:, -3:] for run in self.runs]


def generator_inputs(frames: list[torch.Tensor], temporal: str) -> list[torch.Tensor]:
    """tempCycleGAN runs twice over a triplet (section 2.1). Single frames run one by one."""
    if temporal == "pairs":
        return [torch.cat(frames[:2], 1), torch.cat(frames[1:], 1)]
    return [torch.cat(frames, 1)] if temporal == "triplets" else frames


class Direction(nn.Module):
    def __init__(self, generator: nn.Module, settings: TranslationSettings) -> None:
        super().__init__()
        self.generator, self.settings = generator, settings
        # tempCycleGAN's second critic takes two frames of interest, and so sees flicker.
        channels = {"single": [3], "pairs": [3, 6], "triplets": [9]}[settings.temporal]
        self.critics = nn.ModuleList(self._critic(each) for each in channels)
        self.histories = nn.ModuleList(
            critics.History(settings.history, each, settings.crop) for each in channels
        )

    def forward(self, inputs: list[torch.Tensor]) -> Translated:
        return Translated(list(self.generator(torch.cat(inputs)).float().chunk(len(inputs))))

    def contest(
        self, made: Translated, real: list[torch.Tensor]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The generator's loss, and the critics', which is halved to slow them (section 3.1)."""
        fooling, judging, objective = [], [], self.settings.objective
        shown = zip(self._views(made), self._views(Translated(real)), strict=True)
        for critic, history, (fake, true) in zip(self.critics, self.histories, shown, strict=True):
            assert isinstance(critic, critics.Critic)
            features = critic.features(fake)
            critic.heads.requires_grad_(False)
            fooling.append(losses.adversarial(critic(features), True, objective))
            critic.heads.requires_grad_(True)
            with torch.no_grad():
                earlier = critic.features(history(fake)) if self.settings.history else features
                both = [
                    torch.cat(pair) for pair in zip(critic.features(true), earlier, strict=True)
                ]
            on_true, on_fake = zip(*(each.chunk(2) for each in critic(both)), strict=True)
            judging.append(losses.adversarial(list(on_true), True, objective))
            judging.append(losses.adversarial(list(on_fake), False, objective))
        return torch.stack(fooling).sum(), torch.stack(judging).sum() / 2

    def _views(self, frames: Translated) -> list[torch.Tensor]:
        if self.settings.temporal == "pairs":
            return [frames.of_interest[-1], torch.cat(frames.of_interest, 1)]
        return frames.runs[-1:]

    def _critic(self, channels: int) -> critics.Critic:
        settings = self.settings
        if settings.critic == "patch":
            return critics.patch_critic(channels, settings.width)
        if settings.critic == "whole":
            return critics.whole_critic(channels, settings.width, settings.crop)
        return critics.ProjectedCritic() if channels == 3 else critics.light_critic(channels)
