import pytest

from inference.streaming.pacing import FRAME_S, BitRate, Ladder, rung


@pytest.mark.parametrize("full_frame_s", [0.002, 0.1, 1.5])
def test_a_moving_view_settles_on_a_size_that_keeps_the_frame_rate(full_frame_s):
    ladder, numbers = Ladder(), []
    for _ in range(200):
        frame_s = full_frame_s / rung((1440, 936), ladder.number).coarseness ** 2
        ladder.record(frame_s)
        numbers.append(ladder.number)
    assert len(set(numbers[100:])) == 1
    assert frame_s <= 1.3 * FRAME_S
    assert ladder.number == 0 or frame_s > FRAME_S / 3


def test_the_bit_rate_falls_with_heavy_loss_and_recovers():
    rate = BitRate()
    start = rate.per_s
    rate.record(0.05)
    assert rate.per_s == start
    rate.record(0.3)
    assert rate.per_s < 0.8 * start
    for _ in range(10):
        rate.record(0)
    assert rate.per_s > start
