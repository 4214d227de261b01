"""What a model says about itself. Importable without torch."""

from typing import Any, Literal, TypeVar

from pydantic import BaseModel, JsonValue, ValidationError

from inference.refusal import Refusal

Architecture = TypeVar("Architecture", bound=BaseModel)
STILL_IMPROVING, FEWEST_STEPS_TO_FLATTEN = 0.01, 2000


class Validation(BaseModel, frozen=True):
    """A task's one measure of a checkpoint, taken at `step`."""

    name: str
    value: float
    higher_is_better: bool = True
    step: int = 0
    others: dict[str, float] = {}
    """Shown beside it, and no part of choosing the best."""

    @property
    def merit(self) -> float:
        return self.value if self.higher_is_better else -self.value


class TrainingRun(BaseModel, frozen=True):
    command: str
    steps: int
    minutes: float
    device: str
    settings: dict[str, JsonValue]
    validations: list[Validation] = []
    """The best of them is the checkpoint that was kept."""

    started_from: str | None = None
    """The SHA-256 of a model file."""

    @property
    def still_improving(self) -> bool | None:
        """Whether the last third beat all before it by more than 1%. None if nothing says."""
        merits = [each.merit for each in self.validations]
        if len(merits) < 3:
            return None
        before = max(merits[: 2 * len(merits) // 3])
        if max(merits) > before + STILL_IMPROVING * abs(before):
            return True
        # A short run levels off only because its learning rate has run down.
        return False if self.steps >= FEWEST_STEPS_TO_FLATTEN else None


class ModelCard(BaseModel, frozen=True):
    format: Literal[1] = 1
    name: str
    task: str
    architecture: dict[str, Any]
    """All that the task needs to rebuild the networks, and the input they accept."""

    data: str
    licence: str
    runs: list[TrainingRun]
    """Oldest first; each starts from the weights of the one before."""

    trained_on: list[str]
    """Fingerprints of the training items, which keep them out of any evaluation."""

    metrics: dict[str, Any] = {}
    """Measured on held-out items when training ended."""

    def architecture_for(self, kind: type[Architecture], *tasks: str) -> Architecture:
        if self.task not in tasks:
            raise Refusal(f"{self.name} is a {self.task} model. This needs a {tasks[0]} model.")
        try:
            return kind.model_validate(self.architecture)
        except ValidationError as error:
            first = error.errors()[0]
            raise Refusal(
                f"The card of {self.name} asks for a network that Viscera will not build: "
                f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
            ) from error
