import re
from dataclasses import replace

import numpy as np
from playwright.sync_api import expect

from inference.volumes.formats.nifti import write_nifti
from tests.support.accessibility import accessible
from tests.support.datasets import new_dataset
from tests.support.frames import folder_files


def test_an_admin_trains_compares_promotes_segments_and_rolls_back(
    new_page, team, small_abdomen, tmp_path
):
    for number in range(3):
        (case := tmp_path / f"case{number}").mkdir()
        for name, grid in zip(["ct", "labels"], small_abdomen, strict=True):
            write_nifti(
                replace(grid, voxels=np.roll(grid.voxels, number, axis=0)), case / f"{name}.nii.gz"
            )
    new_dataset(team["admin"], folder_files(tmp_path), "volumes", "Livers")
    clinician, scan = team["clinician"], (tmp_path / "case0/ct.nii.gz").read_bytes()
    clinician.submit(scan)

    page = new_page(team["root"])
    page.goto("/models")
    page.get_by_role("button", name="Train a model").click()
    page.get_by_label("Name of the new model").fill("ours")
    page.get_by_label("Preset").select_option("fine-tune")
    page.get_by_label("Start from").select_option(index=1)
    choose_data(page)
    accessible(page)
    page.get_by_text("All settings").click()
    for name, value in {
        "Steps": "6",
        "Validations": "2",
        "Batch": "1",
        "Patch": "32,32,32",
        "Learning rate": "0.00001",
        "Scored": "0",
    }.items():
        page.get_by_role("textbox", name=re.compile(f"^{name}")).fill(value)
    page.get_by_role("button", name="Start training").click()
    expect(
        page.get_by_role("region", name="Loss").locator(".recharts-line-curve").first
    ).to_be_attached()
    expect(page.get_by_role("region", name="Validation: Dice")).to_contain_text("The best so far")
    expect(page.get_by_role("img", name="The model's work")).to_be_visible()
    accessible(page, "/runs/:id")

    page.get_by_role("link", name="Compare the model").click()
    expect(page.get_by_role("button", name="Promote")).to_have_count(0)
    choose_data(page)
    page.get_by_role("button", name="Score both").click()
    expect(page.get_by_role("row", name="Dice, liver").first).to_contain_text(
        re.compile(r"0\.9\d\d0\.9\d\d")
    )
    expect(page.get_by_role("group", name=re.compile("^case")).locator("img")).to_have_count(2)
    accessible(page, "/models/:id")
    clinician.settle()
    page.get_by_role("button", name="Promote").click()
    page.get_by_label("Reason").fill("Tuned on our scanner")
    page.get_by_role("dialog").get_by_role("button", name="Promote").click()
    expect(page.get_by_text(re.compile("^In use ·"))).to_be_visible()

    def segmented_by():
        (series,) = clinician.all("series")
        clinician.succeeded(clinician.start(f"/api/series/{series['id']}/segment/"))
        return [each["report"]["model"]["name"] for each in clinician.all("segmentations")]

    assert segmented_by() == ["ours", "liver"]
    page.get_by_role("link", name="Models").first.click()
    page.get_by_role("button", name="Roll back to liver").click()
    expect(page.get_by_role("region", name="In use")).to_contain_text("In use: liver")
    expect(page.get_by_role("region", name="Promotions")).to_contain_text("Tuned on our scanner")
    accessible(page, "/models")
    assert segmented_by() == ["liver", "ours", "liver"]


def choose_data(page):
    page.get_by_placeholder("Choose a dataset version").click()
    page.get_by_role("option", name="Livers, version 1").click()
    page.keyboard.press("Tab")
