import csv
import io
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.frames.collection import learnt_from, open_collection, unseen
from inference.frames.naming import groups_by_name
from inference.refusal import Refusal
from inference.sources import safe_path
from inference.splits import Split, assign_splits
from inference.tables import read_table, table_text, write_table
from tests.support.datasets import stills


def folder_of(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


@pytest.mark.parametrize(
    ("names", "groups"),
    [
        (["op1_001.jpg", "op1_002.jpg", "op2_frame7.jpg"], ["op1", "op1", "op2"]),
        (["a/0001.png", "a/0002.png", "b/0001.png"], ["a", "a", "b"]),
        (["op1_001.jpg", "op1_002.jpg"], ["op1", "op1"]),
        (["IMG_001.jpg", "IMG_002.jpg", "polyp.jpg"], [None] * 3),
        (["train/smoky/op1_1.png", "op1.mp4"], ["op1", "op1"]),
    ],
)
def test_names_say_which_video_a_frame_is_from(names, groups):
    assert groups_by_name(names) == groups


@given(
    st.dictionaries(st.text(max_size=4), st.integers(1, 500), min_size=3, max_size=40),
    st.integers(0, 40),
)
def test_every_split_is_filled_and_no_group_ever_moves(sizes, earlier):
    assert set(assign_splits(sizes).values()) == set(Split)
    first = assign_splits(dict(list(sizes.items())[:earlier]))
    assert first.items() <= assign_splits(sizes, first).items()


def test_splits_come_near_their_shares():
    assert Counter(assign_splits({str(at): 1 for at in range(100)}).values()) == {
        "train": 70,
        "test": 20,
        "validation": 10,
    }


def test_a_video_that_was_learnt_from_is_not_scored_even_renamed_or_by_other_frames(tmp_path):
    items = open_collection(folder_of(tmp_path / "first", files := stills(12)))
    (held,) = {item.group for item in items if item.split == Split.TEST}
    renamed = {name.replace("video", "copy"): content for name, content in files.items()}
    again = open_collection(folder_of(tmp_path / "second", renamed | stills(8, first=50)))
    assert {item.group for item in unseen(again, learnt_from(items))} == {
        held,
        held.replace("video", "copy"),
    }


@pytest.mark.parametrize(
    "text",
    [
        'file,tags\na.png,"tool;blur"\n',
        '\ufeffsep=;\r\nMy tags;\r\n;\r\n File ;TAGS;\r\n a.png ;"tool;blur";\r\n;;\r\n',
        "tags\tfile\ntool;blur\ta.png",
    ],
)
def test_a_table_as_a_spreadsheet_saves_it_reads_as_the_clean_one(text, tmp_path):
    (path := tmp_path / "t.csv").write_text(text, "utf-8", newline="")
    assert read_table(path, ["file", "tags"]) == [{"file": "a.png", "tags": "tool;blur"}]


def test_a_row_that_fits_two_files_is_refused(tmp_path):
    files = {"a/x.png": b"", "b/x.png": b"", "frames.csv": b"file,tags\nx.png,tool\n"}
    with pytest.raises(Refusal, match="fits several files"):
        open_collection(folder_of(tmp_path, files))


@given(st.text("=+-@' a\",;\n", min_size=1, max_size=6).map(str.strip))
def test_text_stays_text_in_a_spreadsheet_and_comes_back_whole(tmp_path_factory, text):
    rows = [{"file": "a", "note": text, "number": -1.5}]
    _, (_, cell, number) = csv.reader(io.StringIO(table_text(rows), newline=""))
    assert not cell.startswith(tuple("=+-@"))
    assert number == "-1.5"
    write_table(rows, path := tmp_path_factory.getbasetemp() / "round-trip.csv")
    assert read_table(path, ["file"])[0]["note"] == text


@given(st.text("./\\:a \0", max_size=12))
def test_a_users_name_never_leaves_its_folder(name):
    path = safe_path(name)
    assert not path.is_absolute()
    assert path.parts
    assert ".." not in path.parts
