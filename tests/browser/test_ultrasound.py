import numpy as np
from playwright.sync_api import expect

from inference.export.clips import write_clip
from inference.samples.echoes import fanned
from inference.ultrasound.sample import WINDOW, examination_of, simulated_clip
from inference.volumes.geometry import transform
from tests.support.accessibility import accessible

ON_SCREEN = """(svg, [x, y]) => {
    const point = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM());
    return [point.x, point.y];
}"""
LESION_MM, LESION_RADIUS_MM = (92, -12, 22), 19


def on_screen(pane, pixel):
    return pane.locator("svg").evaluate(ON_SCREEN, [float(at) for at in pixel])


def test_a_cine_loop_is_measured_and_placed_by_landmarks(
    clinician, new_page, abdomen, small_abdomen, abdomen_files, tmp_path
):
    loop = simulated_clip(
        "loop", examination_of(*abdomen), fanned(WINDOW, 3, degrees=4, slide_mm=0)
    )
    pose, pixel_mm = loop.poses[1], loop.regions[0].pixel_mm[0]
    write_clip(loop, tmp_path / "loop.dcm", "Simulated")
    clinician.upload((tmp_path / "loop.dcm").read_bytes(), "loop.dcm")
    page = new_page(clinician)
    page.goto(f"/studies/{clinician.all('studies')[0]['id']}")
    expect(page.get_by_text("no CT with a segmented liver")).to_be_visible()
    clinician.upload(abdomen_files[0].read_bytes(), "ct.nii.gz")
    with_ct, with_loop = clinician.all("patients")
    clinician.make(f"/api/patients/{with_loop['id']}/merge/", into=with_ct["id"])

    ultrasound = page.get_by_role("group", name="Ultrasound", exact=True)
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_text("3 / 3")).to_be_visible()
    page.get_by_role("slider", name="Frame").press("Home")
    page.keyboard.press("ArrowRight")
    expect(ultrasound).to_have_attribute("data-frame", "1")
    page.mouse.move(*on_screen(ultrasound, (200, 200)))
    page.mouse.down()
    page.mouse.move(*on_screen(ultrasound, (320, 360)))
    page.mouse.up()
    length_mm = float(ultrasound.locator("text").text_content().removesuffix(" mm"))
    assert abs(length_mm - 200 * pixel_mm) < 0.5

    def place(points):
        """Each pair is a point of the frame, and where it is said to lie in the CT."""
        page.get_by_role("button", name="Place by landmarks").click()
        for _ in range(page.get_by_label("Remove pair").count()):
            page.get_by_label("Remove pair").first.click()
        ct, scan = page.get_by_role("group", name="CT for landmarks"), small_abdomen[0]
        slider, status = (
            page.get_by_role("slider", name="CT slice"),
            page.get_by_label("Slice shown"),
        )
        for pixel, point in points:
            i, j, k = transform(np.linalg.inv(scan.voxel_to_world), point)
            while (shown := int(slider.get_attribute("aria-valuenow"))) != round(k):
                slider.press("ArrowRight" if shown < round(k) else "ArrowLeft")
            expect(status).to_have_text(f"{round(k) + 1} / {scan.shape[2]}")
            expect(ct).to_have_attribute("aria-busy", "false")
            page.mouse.click(*on_screen(ultrasound, pixel))
            page.mouse.click(*on_screen(ct, (scan.shape[0] - 1 - i, scan.shape[1] - 1 - j)))
        page.get_by_role("button", name="Fit to the CT").click()

    pixels = (230, 300), (410, 240), (350, 400)
    place([(at, np.add(transform(pose, (*at, 0)), (5, -4, -8))) for at in pixels])
    expect(page.get_by_text("Good fit")).to_be_visible()
    expect(page.get_by_role("group", name="Matching CT slice")).to_have_attribute(
        "aria-busy", "false"
    )
    lesions = ultrasound.locator("[data-origin=ct][data-structure=lesion]")
    boxes = lesions.evaluate_all(
        "all => all.map(e => e.getBBox()).map(b => [b.width, b.height, b.x, b.y])"
    )
    width, height, left, top = max(boxes)
    middle = left + width / 2, top + height / 2
    assert np.linalg.norm(transform(pose, (*middle, 0)) - LESION_MM) < 5
    assert abs(width * pixel_mm / 2 - LESION_RADIUS_MM) < 4
    accessible(page, "/clips/:id")

    place([(at, np.add(transform(pose, (*at, 0)), (-90, 0, -40))) for at in pixels])
    expect(page.get_by_text("Poor fit, so nothing is drawn")).to_be_visible()
    expect(ultrasound.locator("polyline")).to_have_count(0)
    poor = clinician.all("clips")[0]["placements"][0]
    assert clinician.get(f"/api/placements/{poor['id']}/drawing/").status_code == 404
