"""JSON from outside, checked against a model."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from inference.refusal import Refusal

Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], text: str | bytes, name: str) -> Model:
    """`name` is what the message calls the text."""
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = ascii(".".join(map(str, first["loc"])))[1:-1][:100]
        problem = f"{place}: {first['msg']}".removeprefix(": ")
        raise Refusal(f"{name} cannot be used. {problem}.") from error
