"""A team with one of everything that a URL can name."""

import json
from dataclasses import replace
from pathlib import Path

from tests.support.datasets import new_campaign, new_dataset
from tests.support.dicom import series_of, zipped
from tests.support.frames import blotches, image_bytes

CUTS = {"planes": [{"point_ras_mm": [40, 0, 0], "normal": [1, 0, 0]}]}


def in_site(site, function, *arguments):
    """Calls "module.function" of this package in a Django shell of the site."""
    module, _, name = function.rpartition(".")
    script = f"""
import json, sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from tests.support.{module} import {name}
print(json.dumps({name}(*json.load(sys.stdin)), default=str))"""
    return json.loads(site.shell(script, input=json.dumps(arguments)))


def furnish(team, scan):
    """An id for each kind of thing, by its place in the API. "root" made them all."""
    root, picture = team["root"], image_bytes(blotches(1))
    root.upload(zipped(images := series_of(scan)))
    study = root.all("studies")[0]
    series = study["series"][0]
    version = f"/api/segmentations/{series['standing']}"
    frames = new_dataset(root, {f"v{n % 3}_{n}.png": image_bytes(blotches(n)) for n in range(6)})
    campaign = new_campaign(root, frames)
    root.succeeded(
        root.start("/api/clips/", data={"study": study["id"]}, files={"file": ("a.png", picture)})
    )
    ends = {"start_ras_mm": [0, 0, 0], "end_ras_mm": [9, 0, 0], "shape": "ruler", "plane": "axial"}
    route = {"team": root.team, "name": "Route", "enabled": False}
    made = {
        "marks": root.make("/api/marks/", series=series["id"], point_ras_mm=[0, 0, 0]),
        "measurements": root.make(f"/api/series/{series['id']}/measurements/", **ends),
        "plans": root.make(f"{version}/plans/", **CUTS),
        "sessions": root.make("/api/sessions/", series=series["id"]),
        "inlets": root.make(
            "/api/inlets/", **route, kind="dicom", ae_title=f"T{root.team}", address="127.0.0.1"
        ),
        "destinations": root.make(
            "/api/destinations/", **route, kind="email", email="a@example.org"
        ),
        "rating-studies": root.make(
            "/api/rating-studies/", name="x", kind="realness", version=frames["id"]
        ),
        "clips": root.all("clips")[0],
        "tokens": root.all("tokens")[0],
        "patients": study["patient"],
        "studies": study,
        "series": series,
        "versions": frames,
    }
    root.make("/api/invitations/", team=root.team, roles=["annotator"])
    root.settle()
    return (
        {kind: row["id"] for kind, row in made.items()}
        | {
            "teams": root.team,
            "segmentations": series["standing"],
            "datasets": frames["dataset"],
            "campaigns": campaign.rpartition("/")[2],
            "invitations": root.all("invitations")[0]["id"],
            "rating": made["rating-studies"]["id"],
            "study": images[0].StudyInstanceUID,
            "series_uid": images[0].SeriesInstanceUID,
            "instance": images[0].SOPInstanceUID,
        }
        | in_site(root.site, "costly_rows.make", root.username, series["standing"])
    )


def coarser(grid):
    """With every other voxel along each axis."""
    return replace(
        grid, voxels=grid.voxels[::2, ::2, ::2], voxel_to_world=grid.voxel_to_world * [2, 2, 2, 1]
    )
