import pytest

from inference.atomic import atomic_file, atomic_folder


def test_an_output_of_the_wrong_kind_is_named_before_any_work(tmp_path):
    (file := tmp_path / "notes").write_text("kept")
    with pytest.raises(OSError, match="notes is a file"), atomic_folder(file / "deeper"):
        pytest.fail("The work began")
    with pytest.raises(OSError, match="is a folder"), atomic_file(tmp_path):
        pytest.fail("The work began")
    assert file.read_text() == "kept"
