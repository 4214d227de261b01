"""A small folder of smoky and clear pairs."""

from tests.support.frames import blotches, image_bytes

SMALL = {"steps": 60, "batch": 2, "crop": 32, "validations": 6}


def pair_files(count=24, videos=6):
    files = {}
    for at in range(count):
        clear, name = blotches(at, 64, 48) // 2, f"op{at % videos}_{at}.png"
        files |= {f"clear/{name}": image_bytes(clear), f"smoky/{name}": image_bytes(clear + 60)}
    return files


def write_pairs(folder):
    for name, content in pair_files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def start_run(admin, version, **settings):
    return admin.make(
        "/api/runs/",
        name="ours",
        task="desmoking",
        inputs={"data": [version["id"]]},
        settings=SMALL | settings,
    )
