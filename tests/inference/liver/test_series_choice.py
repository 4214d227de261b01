import pytest

from inference.liver.phases import stated_phase
from inference.liver.series_choice import Survey, choose_series
from inference.volumes.scan import Details


@pytest.mark.parametrize(
    ("description", "phase"),
    [
        ("Abd PV 3.0 B30f", "portal venous"),
        ("Leber_venös_1mm", "portal venous"),
        ("LATE ARTERIAL", "arterial"),
        ("Abdomen nativ", "unenhanced"),
        ("ABD W/O CONTRAST", "unenhanced"),
        ("5 min delay", "delayed"),
        ("Partial body, eleven", "unknown"),
        ("Liver art + ven", "unknown"),
    ],
)
def test_the_phase_is_read_from_the_description(description, phase):
    assert stated_phase(Details(series_description=description)) == phase


def test_the_time_since_injection_outranks_the_description():
    details = Details(series_description="arterial", injected_s=86380, acquired_s=50)
    assert stated_phase(details) == "portal venous"


def test_unnamed_phases_are_told_by_the_livers_enhancement():
    details = [Details(acquired_s=seconds) for seconds in (1000, 1200, 1235, 1400)]
    choice = choose_series(details, [Survey(2, 1500, hu) for hu in (55, 70, 112, 88)])
    assert choice.phases == ["unenhanced", "arterial", "portal venous", "delayed"]
    assert (choice.index, choice.reason) == (2, "It is in the portal venous phase.")


def test_the_whole_liver_counts_before_phase_and_thin_slices_after():
    names = "portal chest", "arterial 5 mm", "arterial 1 mm", "portal head"
    surveys = [
        Survey(1, 600, 110),
        Survey(5, 1500, 70),
        Survey(1, 1490, 70),
        Survey(1, problem="No"),
    ]
    assert choose_series([Details(series_description=name) for name in names], surveys).index == 2
