"""Datasets and campaigns on a running site."""

import time

from tests.support.frames import blotches, image_bytes, zipped


def new_dataset(client, files, kind="images", name="Frames", **recipe):
    """Its first version."""
    dataset = client.make("/api/datasets/", name=name, kind=kind)
    return add_files(client, dataset["id"], files, **recipe)[0]


def add_files(client, dataset, files, **recipe):
    """The new version, and what was left out."""
    upload = {"file": ("upload.zip", zipped(files))}
    result = client.succeeded(
        client.start(f"/api/datasets/{dataset}/import/", files=upload, data=recipe)
    )
    return client.read(f"/api/versions/{result['version']}/"), result.get("left_out", [])


def stills(count, videos=4, first=0):
    return {
        f"video{at % videos}_{at:03}.png": image_bytes(blotches(at))
        for at in range(first, first + count)
    }


def items_of(client, version, **filters):
    return client.get(f"/api/versions/{version['id']}/items/", params=filters).json()["results"]


def new_campaign(owner, version, **options):
    """The path of its API, once it is open."""
    campaign = owner.make(
        "/api/campaigns/",
        **{"name": "Cleansing", "version": version["id"], "suggestions": False} | options,
    )
    for job in campaign["jobs"]:
        owner.succeeded(job["id"])
    return f"/api/campaigns/{campaign['id']}"


def answer(client, campaign, frames, tags=(), **more):
    given = {
        "tags": tags if tags is None else list(tags),
        "sequence": time.time_ns() // 1000,
    } | more
    client.make(
        f"{campaign}/answers/", answers=[{"frame": frame["id"], **given} for frame in frames]
    )
