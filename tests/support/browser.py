import io
import shutil

import numpy as np
from PIL import Image

from tests.support.waiting import eventually


def launch(playwright, *arguments):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(
        executable_path=program, args=["--enable-unsafe-swiftshader", *arguments]
    )


def until(page, condition):
    """Playwright's own way needs `eval`, which the content security policy forbids."""
    eventually(lambda: page.evaluate(f"Boolean({condition})"))


def pane(page, plane):
    return page.get_by_role("group", name=f"{plane} plane")


def picture(page, plane):
    return np.asarray(Image.open(io.BytesIO(pane(page, plane).screenshot())).convert("RGB"), int)
