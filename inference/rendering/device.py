"""The graphics device."""

import os
import tempfile
from functools import cache

import wgpu

from inference.refusal import Refusal

NO_DRIVER = (
    "Rendering needs a graphics driver, and there is none. On Debian or Ubuntu, install one with: "
    "sudo apt-get install libvulkan1 mesa-vulkan-drivers"
)


@cache
def graphics_device() -> wgpu.GPUDevice:
    # Without it, Mesa prints errors about a Wayland display that nobody asked for.
    os.environ.setdefault("XDG_RUNTIME_DIR", tempfile.gettempdir())
    try:
        adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    except RuntimeError as error:
        raise Refusal(NO_DRIVER) from error
    return adapter.request_device_sync()


def describe_device() -> str:
    info = graphics_device().adapter.info
    return f"{info['device']} ({info['adapter_type']}, {info['backend_type']})"
