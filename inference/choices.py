"""Values that a user chose, checked against their limits."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, ValidationError

from inference.refusal import Refusal

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Point = tuple[Coordinate, Coordinate, Coordinate]


class Choices(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        if not isinstance(values, Mapping):
            raise Refusal("Give the settings as an object of names and values.")
        if unknown := values.keys() - cls.model_fields.keys():
            raise Refusal(
                f"There is no setting called {min(unknown)}. "
                f"The settings are: {', '.join(cls.model_fields)}."
            )
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            subject = f"The setting {first['loc'][0]} is" if first["loc"] else "The settings are"
            raise Refusal(
                f"{subject} wrong: {first['msg'].removeprefix('Value error, ')}."
            ) from error
