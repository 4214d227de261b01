import random

import pytest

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
