"""Settings that every task shares. Importable without torch."""

from pydantic import BaseModel, Field


class TrainingSettings(BaseModel, frozen=True, extra="forbid"):
    steps: int | None = Field(None, gt=0, description="Stop after this many steps")
    minutes: float | None = Field(None, gt=0, description="Stop after this long")
    seed: int = Field(0, ge=0, description="Decides the first weights and every batch")
    credit: str = Field("not stated", description="Where the data comes from, for the card")
    licence: str = Field("not stated", description="The data's terms, for the card")
