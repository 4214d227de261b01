"""A cleansing model at work."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from inference.cleansing.network import POOLED, TagNet
from inference.cleansing.settings import Architecture
from inference.frames.images import Picture, resized
from inference.models.device import best_device
from inference.models.file import Model
from inference.networks.folding import fold_norms
from inference.networks.tensors import as_batch, channels_last

BATCH = 8
EMBEDDING = 256


class Tagger:
    def __init__(self, model: Model) -> None:
        self.architecture, self.device = Architecture.of(model.card), best_device()
        self.tags = self.architecture.tags
        self.network = model.build(lambda: TagNet(len(self.tags))).eval()
        fold_norms(self.network)
        channels_last(self.network, self.device)
        # A random projection keeps distances, in a quarter of the space.
        projection = np.random.default_rng(0).standard_normal((POOLED, EMBEDDING), np.float32)
        self.projection = torch.from_numpy(projection).to(self.device)

    @torch.inference_mode()
    def __call__(
        self, pictures: Sequence[Picture]
    ) -> tuple[NDArray[np.float32], NDArray[np.float16]]:
        """For each picture, the chance of each tag, and a unit vector that alike frames share."""
        side = self.architecture.side
        batch = as_batch([resized(picture, side, side) for picture in pictures], self.device)
        logits, features = self.network(batch)  # In bfloat16, some chances would be off by 0.1.
        embeddings = functional.normalize(features @ self.projection)
        return logits.sigmoid().cpu().numpy(), embeddings.half().cpu().numpy()
