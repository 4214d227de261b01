"""Finding a model file by name. Importable without torch."""

import logging
import os
from pathlib import Path

from pydantic import ValidationError
from safetensors import SafetensorError, safe_open

from inference.models.card import ModelCard
from inference.refusal import Refusal

BUNDLED = Path(__file__).parent / "bundled"
CARD_KEY = "viscera.card"
HUB = "hf://"
MAX_MODEL_BYTES = 2 << 30


def model_folder() -> Path | None:
    return Path(folder) if (folder := os.environ.get("VISCERA_MODELS")) else None


def named_models() -> dict[str, Path]:
    """The bundled ones, and those in the folder that VISCERA_MODELS names."""
    folders = filter(None, [model_folder(), BUNDLED])
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.safetensors"))}


def locate(name: str | Path) -> Path:
    """A named model, a file, or hf://OWNER/REPOSITORY[/FILE] on the model hub."""
    if str(name).startswith(HUB):
        owner, repository, file = [*str(name).removeprefix(HUB).split("/", 2), "", ""][:3]
        return from_hub(f"{owner}/{repository}", file or "model.safetensors")
    named = named_models()
    if not (path := named.get(str(name), Path(name))).is_file():
        raise Refusal(f"{path} is neither a file nor a bundled model ({', '.join(named)}).")
    return path


def from_hub(repository: str, file: str = "model.safetensors") -> Path:
    """A copy under VISCERA_MODELS comes first, for sites with no way out."""
    if (folder := model_folder()) and (path := folder / repository / file).is_file():
        return path
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()
    try:
        cached = try_to_load_from_cache(repository, file)
        return Path(cached if isinstance(cached, str) else hf_hub_download(repository, file))
    except Exception as error:  # The hub's client passes on those of its HTTP library.
        raise Refusal(
            f"{repository}/{file} could not be fetched from the model hub. Check the name, or "
            "put the file at that path in the folder that VISCERA_MODELS names."
        ) from error


def read_card(path: Path, name: str = "") -> ModelCard:
    """Only the header is read, and checked against the file's length."""
    refusal = f"{name or path.name} is not a model file that this Viscera can read"
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise Refusal(f"{refusal}: it is larger than {MAX_MODEL_BYTES >> 30} GiB.")
    try:
        with safe_open(path, "numpy") as file:
            return ModelCard.model_validate_json((file.metadata() or {}).get(CARD_KEY, ""))
    except ValidationError as error:
        raise Refusal(f"{refusal}: its card is missing, damaged or of a later format.") from error
    except SafetensorError as error:
        with path.open("rb") as file:
            start = file.read(9)
        if start[8:] == b"{":
            cause = "it is cut short or damaged"
        elif start.startswith((b"\x80", b"PK")):
            cause = "it is a pickle, which could run code, and is never opened"
        else:
            cause = "it is not in the safetensors format"
        raise Refusal(f"{refusal}: {cause}.") from error
