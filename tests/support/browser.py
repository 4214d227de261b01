import shutil


def launch(playwright, *arguments):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(
        executable_path=program, args=["--enable-unsafe-swiftshader", *arguments]
    )
