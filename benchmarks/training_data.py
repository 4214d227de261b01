"""Lay out the public excerpts as the folders that the bundled frame models were trained on.

python -m benchmarks.training_data OUT cleansing desmoking colonoscopy surgery
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import connected_components

from inference.frames.images import read_image, resized
from inference.frames.measures import grey
from inference.tables import read_table, write_table

DATA = Path(os.environ.get("VISCERA_TEST_DATA", "../shared/data")).absolute()
REAL_SCENES = {"scene00": "test", "scene12": "test", "scene16": "test", "scene14": "validation"}
PHANTOM_SUBJECTS = {"D": "test", "F": "test", "I": "validation"}


def viscera(*arguments):
    subprocess.run([Path(sys.executable).with_name("viscera"), *map(str, arguments)], check=True)


def laid_out(folder, rows):
    """Copies of the files that `rows` give, with the table that describes them."""
    for row in rows:
        source = row["file"]
        row["file"] = row.pop("name", source.name)
        (folder / row["file"]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / row["file"])
    write_table(rows, folder / "frames.csv")


def colonoscopy_rows():
    """These sets name no patients, and repeat scenes under other light. Alike shading is one."""
    rows = read_table(DATA / "colonoscopy/labels.csv", ["file"])
    paths = [DATA / "colonoscopy/images" / row["file"] for row in rows]
    shading = np.array([resized(grey(read_image(path)), 16, 16) for path in paths], float)
    slopes = np.hstack([np.diff(shading, axis=axis).reshape(len(paths), -1) for axis in (1, 2)])
    _, scenes = connected_components(np.corrcoef(slopes) > 0.52)
    return [
        row
        | {"file": path, "set": "colonoscopy"}
        | {"group": path.stem.rpartition("_score")[0] or f"colonoscopy scene {scene}"}
        for row, path, scene in zip(rows, paths, scenes, strict=True)
    ]


def laparoscopy_rows(kind, **cells):
    paths = sorted((DATA / "laparoscopy" / kind).iterdir())
    return [{"file": path, "group": path.stem.rpartition("_")[0], **cells} for path in paths]


def cleansing(folder):
    everything = "endoscope;tool;faeces;fluid;narrow_band;magnified;blur;smoke"
    rows = [row | {"labelled": everything} for row in colonoscopy_rows()]
    others = {"set": "laparoscopy", "labelled": "smoke"}
    rows += laparoscopy_rows("clean", tags="", **others | {"labelled": "blur;smoke"})[::2]
    laid_out(folder, rows + laparoscopy_rows("smoky", tags="smoke", **others))


def desmoking(folder):
    clean = DATA / "laparoscopy/clean"
    viscera("smoke", clean, "-o", folder / "generated", "--seed", 0)
    viscera(
        "smoke",
        clean,
        "-o",
        folder / "scattering",
        "--seed",
        1,
        "--count",
        600,
        "--side",
        240,
        "--scattering",
    )
    rows = laparoscopy_rows("paired/smoky")
    for row in rows:
        row |= {
            "name": f"smoky/{row['file'].name}",
            "split": REAL_SCENES.get(row["group"], "train"),
        }
    laid_out(folder / "real", rows)
    shutil.copytree(DATA / "laparoscopy/paired/clear", folder / "real/clear")
    shutil.copytree(DATA / "laparoscopy/smoky", folder / "unpaired")


def colonoscopy(folder):
    """Real frames without a polyp, so that the model has none to copy."""
    if not (scans := folder.parent / "ct").exists():
        subprocess.run([sys.executable, DATA / "ct/unpack.py", scans], check=True)
    rows = []
    for name, split, views in ("colon_prone", "train", 1000), ("colon_supine", "test", 200):
        scan, own = scans / f"lumen/{name}/ct.nii.gz", folder / "source" / name
        viscera("flythrough", scan, "-o", own, "--views", views)
        if split == "test":
            viscera("flythrough", scan, "-o", own / "flight.mp4", "--step", 1.5)
        rows += [
            {"file": f"{name}/{each.name}", "group": name, "split": split} for each in own.iterdir()
        ]
    write_table(rows, folder / "source/frames.csv")
    laid_out(folder / "target", [row for row in colonoscopy_rows() if row["polyp"] == "no"])


def surgery(folder):
    clips = sorted((DATA / "video/phantom").iterdir())
    subjects = [clip.stem[-4] for clip in clips]
    laid_out(
        folder / "source",
        [
            {
                "file": clip,
                "group": f"jigsaws {subject}",
                "split": PHANTOM_SUBJECTS.get(subject, "train"),
            }
            for clip, subject in zip(clips, subjects, strict=True)
        ],
    )
    (clip,) = (DATA / "video/surgery").iterdir()
    laid_out(folder / "target", [{"file": clip, "split": "train"}, *laparoscopy_rows("clean")])


if __name__ == "__main__":
    for name in sys.argv[2:]:
        globals()[name](Path(sys.argv[1]) / name)
