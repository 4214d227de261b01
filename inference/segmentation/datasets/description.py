"""dataset.json, as nnU-Net and the Decathlon write it."""

from pathlib import Path
from typing import Literal

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from inference.refusal import Refusal

SYNONYMS = {
    **dict.fromkeys(["cancer", "tumor", "tumour", "lesions"], "lesion"),
    "vessels": "vessel",
}


class Description(BaseModel):
    channels: dict[str, str] = Field(validation_alias=AliasChoices("channel_names", "modality"))
    labels: dict[int, str] | dict[str, int]


def read_description(path: Path) -> tuple[Literal["CT", "MR"], list[str]]:
    """The modality, and the names of labels 1, 2, and so on."""
    try:
        description = Description.model_validate_json(path.read_text("utf-8-sig"))
    except (ValidationError, UnicodeDecodeError) as error:
        raise Refusal(
            f'{path.name} must be UTF-8 JSON with "channel_names" (or "modality") and "labels", '
            "one number for each label."
        ) from error
    if len(description.channels) != 1:
        raise Refusal(f"{path.name} lists {len(description.channels)} channels; models take one.")
    names = {
        int(number): str(name).strip().lower()
        for key, value in description.labels.items()
        for number, name in [(key, value) if isinstance(key, int) else (value, key)]
    }
    names.pop(0, None)
    if not names or sorted(names) != list(range(1, len(names) + 1)):
        raise Refusal(f"{path.name} must number its labels 1, 2, 3 and so on, without gaps.")
    structures = [SYNONYMS.get(names[number], names[number]) for number in sorted(names)]
    if len(set(structures)) < len(structures):
        raise Refusal(f"{path.name} gives two labels the same name.")
    (channel,) = description.channels.values()
    return "CT" if channel.strip().upper() == "CT" else "MR", structures
