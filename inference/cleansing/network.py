"""MobileNetV3 with a logit for each tag."""

import torch
from torch import nn

from inference.networks.mobilenet import CHANNELS, MobileNet

POOLED = CHANNELS[2] + CHANNELS[4] + CHANNELS[6]


class TagNet(nn.Module):
    """Half the evidence is the whole frame's, and half its strongest place's: a tool or a speck
    of stool is small, and a mode of lighting is everywhere."""

    def __init__(self, tags: int) -> None:
        super().__init__()
        self.backbone = MobileNet()
        self.everywhere, self.somewhere = nn.Linear(POOLED, tags), nn.Linear(CHANNELS[6], tags)
        for head in self.everywhere, self.somewhere:
            nn.init.zeros_(head.weight)
            nn.init.constant_(head.bias, -1.5)
        self.dropout = nn.Dropout(0.3)

    def forward(self, batch: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits, and the features that they come from."""
        stages = self.backbone(batch)
        # The earlier stages still know colour and fine texture.
        pooled = torch.cat(
            [stages[2].mean((2, 3)) / 8, stages[4].mean((2, 3)) / 8, stages[6].mean((2, 3))], 1
        )
        places = self.somewhere(self.dropout(stages[6].flatten(2).mT))
        strongest = (places * places.softmax(1)).sum(1)
        return (self.everywhere(self.dropout(pooled)) + strongest).float(), pooled.float()
