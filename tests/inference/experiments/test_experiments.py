import pytest

from inference.experiments import desmoking, translation
from inference.models.card import TrainingRun, Validation
from inference.progress import silent
from inference.tables import write_table
from tests.support.frames import blotches, image_bytes
from tests.support.pairs import write_pairs


@pytest.mark.parametrize(
    ("curve", "steps", "improving"),
    [
        ([9, 5, 4, 3], 300, True),
        ([9, 3, 3.1, 2.99], 5000, False),
        ([9, 3, 3.1, 2.99], 300, None),
        ([9, 5], 5000, None),
    ],
)
def test_a_curve_is_still_improving_if_its_end_beats_all_before(curve, steps, improving):
    validations = [Validation(name="KID", value=value, higher_is_better=False) for value in curve]
    run = TrainingRun(
        command="", steps=steps, minutes=1, device="", settings={}, validations=validations
    )
    assert run.still_improving is improving


def test_the_smoke_benchmark_scores_every_method_on_the_same_held_out_pairs(tmp_path, monkeypatch):
    monkeypatch.setattr(desmoking, "TITLES", {"viscera": "Viscera", "aod-net": "AOD-Net"})
    data = write_pairs(tmp_path / "data")
    (data / "smoky/real.png").write_bytes(image_bytes(blotches(0)))
    findings = desmoking.run(
        data, tmp_path, {"steps": 3, "batch": 1, "crop": 32, "validations": 3}, 2, silent
    )
    costs, scores = findings.tables
    # AOD-Net's multiply-adds are its kernels, once for each pixel.
    assert costs[1][:3] == ["AOD-Net", "1,761", f"{(1761 - 15) * 480**2 / 1e9:.2f}"]
    assert [row[0] for row in scores] == [
        "pairs, 2 pairs",
        "Input",
        "Dark channel prior",
        "AOD-Net",
        "Viscera",
    ]
    assert scores[1][1] == "12.57"  # 20·log10(255 / 60).
    assert float(scores[1][3]) > 0
    assert "AOD-Net was not trained to convergence, so its row is a floor." in findings.notes
    assert findings.sheet.shape[0] > 3 * 160  # Two pairs, and the unpaired frame.


def test_only_the_uncleansed_variant_learns_from_tagged_frames(tmp_path):
    for side in "source", "target":
        (tmp_path / side).mkdir()
        for at in range(12):
            (tmp_path / f"{side}/{side}{at % 3}_{at}.png").write_bytes(
                image_bytes(blotches(at + 50 * (side == "target")))
            )
    write_table(
        [{"file": f"target{at % 3}_{at}.png", "tags": "tool" * (at > 8)} for at in range(12)],
        tmp_path / "target/frames.csv",
    )
    task, variants = translation.cleansing.args
    small = {"steps": 1, "width": 4, "side": 64, "validations": 1, "validation_frames": 2}
    findings = translation.compare(task, variants[:2], tmp_path, tmp_path / "out", small, 2, silent)
    assert [row[0] for row in findings.tables[0][1:]] == [
        "Untranslated",
        "U-Net, cleansed",
        "U-Net, not cleansed",
    ]
    assert sum("No comparison with" in note for note in findings.notes) == 2
    cleansed, whole = (
        set(each.trained(task, tmp_path, tmp_path / "out", {}, silent).card.trained_on)
        for each in variants[:2]
    )
    assert len(whole - cleansed) == 2
