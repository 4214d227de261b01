"""A clip as Chromium's camera, and what a live page shows."""

import av
import numpy as np

from inference.samples.endoscopy import write_phantom

SHRUNK = """canvas => {
    const small = new OffscreenCanvas(32, 32).getContext("2d");
    small.imageSmoothingQuality = "high";
    small.drawImage(canvas, 0, 0, 32, 32);
    return [...small.getImageData(0, 0, 32, 32).data];
}"""


def write_camera(folder, clip=None, size=(480, 360)):
    """Chromium's arguments for a camera that shows `clip`, or the drawn phantom, in a loop."""
    if clip is None:
        write_phantom(clip := folder / "phantom.mp4", 30)
    with av.open(str(clip)) as source, av.open(str(folder / "camera.y4m"), "w") as camera:
        stream = camera.add_stream("rawvideo", 30)
        stream.width, stream.height = size
        for frame in source.decode(video=0):
            camera.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(format="rgb24"))))
    return (
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={folder / 'camera.y4m'}",
    )


def choose_model(page, use):
    option = page.get_by_label("Model").locator("option", has_text=use)
    page.get_by_label("Model").select_option(option.get_attribute("value"))


def picture_on(page, label):
    canvas = page.get_by_role("img", name=label, exact=True).locator("canvas")
    return np.reshape(canvas.evaluate(SHRUNK), (32, 32, 4))[..., :3].astype(float)
