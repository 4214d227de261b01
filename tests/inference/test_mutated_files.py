import random
import struct

import pytest
from pydicom import uid

from tests.support.dicom import ball_series, zipped
from tests.support.mutation import mutated, read, sound_files


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_file_of_any_kind_is_read_or_refused(tmp_path):
    for name, content in sound_files().items():
        (path := tmp_path / name).write_bytes(content)
        assert read(path) == "read"
        outcomes = set()
        for seed in range(25):
            path.write_bytes(mutated(name, content, random.Random(seed)))
            outcomes.add(read(path))
        assert "refused" in outcomes, name


def test_an_rle_segment_beyond_its_frame_is_refused(tmp_path):
    images = ball_series(heights=[0, 2, 4])
    for image in images:
        image.compress(uid.RLELossless, generate_instance_uid=False)
        header = struct.pack("<II", 2, 64)
        at = image.PixelData.index(header) + len(header)
        image.PixelData = image.PixelData[:at] + b"\xff\xff\xff\x7f" + image.PixelData[at + 4 :]
    (path := tmp_path / "a.zip").write_bytes(zipped(images))
    assert read(path) == "refused"
