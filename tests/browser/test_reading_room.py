import io
import re
import zipfile

import numpy as np
import pydicom
import pytest
from playwright.sync_api import expect
from scipy import ndimage

from tests.support import shapes
from tests.support.accessibility import accessible
from tests.support.browser import pane, picture
from tests.support.reading import add_labelled, pdf_text
from tests.support.shapes import LESION_AT, LESION_MM, LIVER_MM, ball_ml, cap_ml, known_shapes
from tests.support.waiting import eventually

EDGE_GREY = 255 * (0 + 150) / 400


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def number_in(locator):
    return float(re.search(r"[\d.]+", locator.inner_text().replace(",", ""))[0])


def opened(page):
    expect(page.locator("[aria-busy=false]")).to_be_visible()


def ball_on_screen(page, plane):
    """The liver's middle and radius in the page's pixels, from a picture of the pane alone."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    pieces, _ = ndimage.label(picture(page, plane)[..., 0] > EDGE_GREY)
    box = pane(page, plane).bounding_box()
    ball = ndimage.binary_fill_holes(pieces == np.bincount(pieces[pieces > 0]).argmax())
    middle = np.argwhere(ball).mean(axis=0)[::-1] + 0.5 + [box["x"], box["y"]]
    return middle, np.sqrt(ball.sum() / np.pi)


def test_measure_plan_and_compare_on_known_shapes(new_page, clinician):
    scan, labels = known_shapes()
    version = add_labelled(clinician, scan, labels)
    top = slice(0, 160), slice(0, 120), slice(2, 58)
    earlier = add_labelled(
        clinician, *(grid.cropped(top) for grid in shapes.upright_shapes()), dicom=True
    )
    patients = {each["id"]: each["patient"]["id"] for each in clinician.all("studies")}
    clinician.make(
        f"/api/patients/{patients[earlier['study']]}/merge/", into=patients[version["study"]]
    )
    page = new_page(clinician)
    # The lowest slices are held back until all others are on the screen.
    held = []
    page.route("**/slabs/1/0/", lambda route: held.append(route))
    page.goto(f"/studies/{version['study']}?version={version['id']}")
    loading = page.get_by_role("progressbar", name="Loading slices")
    expect(loading).to_have_attribute("aria-valuenow", "75")
    expect(page.locator("[data-drawn=true]")).to_be_visible()
    eventually(lambda: page.title() and held)[0].continue_()  # Playwright listens only when called.
    opened(page)

    # Across a coronal slice's diagonal, where the voxels are 0.9 mm one way and 2.5 the other.
    for key in "qlm":
        page.keyboard.press(key)
    middle, radius = ball_on_screen(page, "Coronal")
    slant = radius * np.array([0.6, 0.8])
    drag(page, middle - slant, middle + slant)
    ruler = page.get_by_role("button", name=re.compile("Coronal ruler"))
    assert number_in(ruler) == pytest.approx(2 * LIVER_MM, abs=shapes.SPACING_MM.min() / 2)
    page.keyboard.press("o")
    drag(page, middle + radius * np.array([0.2, -0.2]), middle + radius * np.array([0.6, 0]))
    oval = page.get_by_role("button", name=re.compile("Coronal oval"))
    expect(oval).to_contain_text(re.compile(r"100 ± 0 HU · 100 to 100 · 2\.2\d cm²"))
    page.keyboard.press("k")
    page.mouse.click(*middle)
    expect(page.get_by_role("button", name="Remove Mark 1")).to_be_visible()
    assert clinician.all("marks")[0]["point_ras_mm"] == pytest.approx(shapes.CENTRE, abs=1)

    # A plane through the middle, which is then dragged 15 mm away from the lesion.
    page.keyboard.press("d")
    x, y = middle
    drag(page, (x, y - radius), (x, y + radius))
    remnant, settled = page.locator("[data-volume=remnant]"), page.locator("[data-settled=true]")
    expect(settled).to_be_visible()
    assert number_in(remnant) == pytest.approx(ball_ml(LIVER_MM) / 2, rel=0.01)
    drag(page, (x, y + 0.7 * radius), (x + radius / 4, y + 0.7 * radius))
    expect(settled).to_be_visible()
    assert number_in(remnant) == pytest.approx(cap_ml(15), rel=0.01)
    margin_mm = (LESION_AT - shapes.CENTRE) @ shapes.AXES[:, 0] - LESION_MM + 15
    assert number_in(settled) == pytest.approx(margin_mm, abs=shapes.SPACING_MM.min())
    page.get_by_role("button", name="Save plan").click()
    expect(page.get_by_text("The report and headsets show it")).to_be_visible()
    accessible(page)

    page.keyboard.press("q")
    page.keyboard.press("q")
    page.get_by_role("button", name="Compare").click()
    page.get_by_role("menuitem", name="56 slices").click()
    other = page.get_by_role("group", name="Compared series")
    other.hover()
    page.mouse.wheel(0, 100)
    expect(pane(page, "Axial")).to_contain_text("29 / 58")
    expect(other).to_contain_text("27 / 56")

    page.get_by_role("link", name="Unnamed patient").click()
    plot = page.get_by_role("region", name="liver volume")
    expect(plot).to_contain_text("14 Feb 2026")
    expect(plot).to_contain_text(earlier["volume_texts"]["liver"])
    expect(page.get_by_role("row").last).to_contain_text("No date")
    accessible(page, "/patients/:id")


def test_a_correction_survives_a_reload_and_reaches_the_pdf_and_the_seg(new_page, team):
    clinician = team["clinician"]
    scan, truth = known_shapes()
    missed = type(truth)(np.where(truth.voxels == 2, 1, truth.voxels), truth.voxel_to_world)
    missed.voxels[100:104, 50:54, 29] = 2
    first = add_labelled(clinician, scan, missed)
    page = new_page(clinician)
    page.goto(f"/studies/{first['study']}?version={first['id']}")
    opened(page)
    liver, lesion = (page.locator(f"[data-volume={name}]") for name in ("liver", "lesion"))
    for key in "nrl":
        page.keyboard.press(key)
    expect(lesion).to_have_text("0.0 mL")

    page.keyboard.press("m")
    middle, radius = ball_on_screen(page, "Axial")
    per_mm = radius / LIVER_MM
    page.keyboard.press("g")
    right, front, _ = (LESION_AT - shapes.CENTRE) @ shapes.AXES
    page.mouse.click(*(middle - per_mm * np.array([right, front])))
    expect(page.get_by_text("2 unsaved edits")).to_be_visible()
    assert number_in(lesion) == pytest.approx(ball_ml(LESION_MM), rel=0.1)

    # A ball of 12 mm, dragged 20 mm through the air beside the liver.
    page.keyboard.press("b")
    page.get_by_label("Sphere").check()
    start = middle + per_mm * np.array([62, -42])
    drag(page, start, start - per_mm * np.array([12, 16]))
    expect(page.get_by_text("3 unsaved edits")).to_be_visible()
    accessible(page, "/studies/:id")
    painted_ml = first["report"]["volumes_ml"]["liver"] + ball_ml(6) + np.pi * 6**2 * 20 / 1000
    assert number_in(liver) == pytest.approx(painted_ml, abs=0.8)
    shown = liver.inner_text()
    page.keyboard.press("Control+z")
    expect(liver).to_have_text(first["volume_texts"]["liver"])
    page.keyboard.press("Control+Shift+z")
    page.reload()
    expect(liver).to_have_text(shown)

    vein = {"edits": [{"label": 3, "runs": [[80, 30, 29, 9]]}]}
    team["root"].succeeded(
        team["root"].start(f"/api/segmentations/{first['id']}/correct/", json=vein)
    )
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("button", name="See my edits on version").click()
    expect(
        page.get_by_text(re.compile(f"^Version \\d, corrected by {team['root'].username}"))
    ).to_be_visible()
    expect(liver).to_have_text(shown)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(
        page.get_by_text(re.compile(f"^Version \\d, corrected by {clinician.username}"))
    ).to_be_visible()
    page.get_by_role("button", name="Approve").click()
    page.get_by_role("dialog").get_by_role("button", name="Approve").click()
    expect(page.get_by_text(f"Approved by {clinician.username}")).to_be_visible()

    with page.expect_download() as download:
        page.get_by_role("button", name="PDF report").click()
    text = pdf_text(download.value.path().read_bytes())
    assert f"Liver {shown}" in text
    assert f"Approved by {clinician.username}" in text
    saved = clinician.all("segmentations")[0]
    assert saved["report"]["volumes_ml"]["vessel"] > first["report"]["volumes_ml"]["vessel"]
    export = clinician.start(
        f"/api/segmentations/{saved['id']}/export/", json={"format": "dicom-seg"}
    )
    archive = zipfile.ZipFile(io.BytesIO(clinician.download(export)))
    seg = pydicom.dcmread(io.BytesIO(archive.read("labels.dcm")))
    seg_ml = seg.pixel_array.sum() * shapes.SPACING_MM.prod() / 1000
    assert (seg.ContentLabel, f"{seg_ml:.0f} mL") == ("APPROVED", shown)
