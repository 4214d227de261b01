"""`viscera doctor`."""

import os
import platform
import shutil
from collections.abc import Callable

from inference.refusal import Refusal


def doctor() -> None:
    """Say what this machine offers, and what is missing."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    checks: dict[str, Callable[[], str]] = {
        "Machine": _machine,
        "Networks": _networks,
        "Model": _model,
        "Vulkan": _vulkan,
        "Encoder": _encoder,
        "Disk": _disk,
        "Front end": _front_end,
    }
    for topic, check in checks.items():
        try:
            print(f"{topic:10}{check()}", flush=True)
        except Refusal as refusal:
            print(f"{topic:10}MISSING. {refusal}", flush=True)


def _machine() -> str:
    import psutil

    memory_gib = psutil.virtual_memory().total / 2**30
    return f"{os.cpu_count()} cores, {memory_gib:.0f} GiB, Python {platform.python_version()}"


def _networks() -> str:
    from inference.models.device import best_device, describe

    device = best_device()
    return describe(device) + ("" if device.type == "cuda" else "; no CUDA GPU")


def _model() -> str:
    from django.conf import settings

    from inference.models.file import load_model

    model = load_model(settings.SEGMENTATION_MODEL)
    return f"{model.card.name} ({model.sha256[:12]})"


def _vulkan() -> str:
    from inference.rendering.device import describe_device

    return describe_device()


def _encoder() -> str:
    from inference.streaming.encoder import OPTIONS, works

    return "; ".join(
        f"{codec} {'works' if works(codec) else 'is not available'}" for codec in OPTIONS
    )


def _disk() -> str:
    from django.conf import settings

    return f"{shutil.disk_usage(settings.DATA).free / 2**30:.0f} GiB free in {settings.DATA}"


def _front_end() -> str:
    from django.conf import settings

    if not (settings.PACKAGE / "static" / "index.html").exists():
        raise Refusal("Build it with `make setup`.")
    return "built"
