import re
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.accessibility import accessible
from tests.support.browser import pane, picture
from tests.support.dicom import BALL_RAS, ORIENTATIONS, ball_series, zipped
from tests.support.site import eventually


def liver_outline(page, plane):
    red, green, blue = picture(page, plane).transpose(2, 0, 1)
    return np.argwhere((red > green + 60) & (green > blue + 15))


def test_from_sign_in_to_a_measured_liver_on_the_right_side(
    new_page, clinician, real_data, tmp_path
):
    zipfile.ZipFile(real_data / "ct/dicom/ircad_17.zip").extractall(tmp_path)
    page = new_page(clinician)
    page.goto("/")
    expect(page.get_by_text("Drop an abdominal CT")).to_be_visible()
    page.get_by_label("Folder to upload").set_input_files(tmp_path)
    expect(page.get_by_role("progressbar").first).to_be_visible()
    expect(page.get_by_text(re.compile(r"^Liver [\d,]+ mL"))).to_be_visible()
    page.get_by_role("link", name="liver_17").click()

    shown_ml = int(re.sub(r"\D", "", page.locator("[data-volume=liver]").inner_text()))
    assert shown_ml == round(clinician.all("segmentations")[0]["report"]["volumes_ml"]["liver"])
    assert shown_ml == pytest.approx(1861, rel=0.05)
    expect(page.locator("[aria-busy=false]")).to_be_visible()
    for plane, letters in ("Axial", "RLAP"), ("Coronal", "RLSI"), ("Sagittal", "APSI"):
        expect(pane(page, plane).locator("b")).to_have_text(list(letters))
        eventually(lambda plane=plane: len(liver_outline(page, plane)) > 200)
    # The patient's right is on the left of the screen.
    for plane in "Axial", "Coronal":
        assert (
            liver_outline(page, plane)[:, 1].mean()
            < 0.45 * pane(page, plane).bounding_box()["width"]
        )

    page.get_by_role("checkbox", name="Liver").uncheck()
    eventually(lambda: len(liver_outline(page, "Axial")) < 20)
    page.get_by_role("button", name="Go to lesion 1", exact=True).click()
    height_mm = clinician.all("segmentations")[0]["report"]["lesions"][0]["centre_ras_mm"][2]
    expect(pane(page, "Axial")).to_contain_text(f"Axial {round(height_mm / 1.6) + 1} / 119")
    page.get_by_role("button", name="Approve").click()
    page.get_by_role("dialog").get_by_role("button", name="Approve").click()
    expect(page.get_by_text(f"Approved by {clinician.username}")).to_be_visible()


def test_the_planes_are_linked_and_true_to_the_patient_however_they_lay(new_page, clinician):
    study = clinician.upload(zipped(ball_series(ORIENTATIONS["prone"])))["result"]["studies"][0]
    page = new_page(clinician)
    page.goto(f"/studies/{study}")
    expect(page.get_by_text("No liver was found")).to_be_visible()
    expect(page.locator("[aria-busy=false]")).to_be_visible()

    def ball(plane):
        bright = np.argwhere(np.abs(picture(page, plane) - 223).max(axis=2) < 3)
        return len(bright) > 2000 and np.median(bright, axis=0).tolist()

    box, (row, column) = pane(page, "Axial").bounding_box(), eventually(lambda: ball("Axial"))
    per_mm = page.get_by_text(re.compile(r"^\d+ cm")).first
    per_mm = per_mm.bounding_box()["width"] / (10 * int(per_mm.inner_text().split()[0]))
    expected = box["height"] / 2 - BALL_RAS[1] * per_mm, box["width"] / 2 - BALL_RAS[0] * per_mm
    assert (row, column) == pytest.approx(expected, abs=per_mm)

    page.mouse.click(box["x"] + column, box["y"] + row)
    expect(page.locator("[data-value]")).to_have_text("200 HU")
    expect(pane(page, "Sagittal")).to_contain_text(re.compile("Sagittal 2[34] / 64"))
    page.keyboard.press("PageUp")
    expect(page.locator("[data-value]")).to_have_text("-1000 HU")
    page.keyboard.press("3")
    expect(pane(page, "Axial")).to_contain_text("W 1500 · L -600")


def test_the_worklist_follows_uploads_failures_searches_and_edits(new_page, clinician):
    page = new_page(clinician)
    page.goto("/")
    expect(page.get_by_text("Drop an abdominal CT")).to_be_visible()
    page.route("**/api/uploads/**", lambda route: route.abort(), times=2)
    page.evaluate(
        """() => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File(["no scan"], "<b>notes.txt"));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }"""
    )
    expect(page.get_by_role("alert")).to_contain_text("<b>notes.txt is not a DICOM")
    page.get_by_role("button", name="Dismiss").click()

    clinician.submit(zipped(ball_series() + ball_series(PatientName="Other^Olive")))
    expect(page.get_by_role("row")).to_have_count(3)
    accessible(page, "/")
    page.get_by_role("searchbox").fill("olive")
    expect(page.get_by_role("row")).to_have_count(2)
    page.get_by_role("link", name="Other, Olive").click()

    def choose(action):
        page.get_by_role("button", name="Patient and study actions").click()
        page.get_by_role("menuitem", name=action).click()
        return page.get_by_role("dialog")

    choose("Edit patient").get_by_label("Given name").fill("Olivia")
    accessible(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Other, Olivia")).to_be_visible()
    choose("Merge into").get_by_label("Tester, Terry").check()
    accessible(page)
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_role("heading", name="Tester, Terry")).to_be_visible()
    choose("Delete patient").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Drop an abdominal CT")).to_be_visible()
