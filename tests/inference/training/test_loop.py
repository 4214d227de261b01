import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from inference.models.card import Validation
from inference.models.file import load_model
from inference.progress import silent
from inference.refusal import Refusal
from inference.smoke.settings import DesmokingSettings
from inference.train import checkpoint_of, train
from inference.training.distributed import Crew
from inference.training.loop import Paused, Watcher, run_loop
from inference.training.settings import TrainingSettings
from inference.training.shelf import Shelf
from inference.training.state import State
from inference.training.task import Task
from tests.support.pairs import write_pairs
from tests.support.site import VISCERA, free_port


class Walk(Task):
    """One weight that rises by one with each step, and validates best at 6."""

    def __init__(self, fails=None):
        super().__init__()
        self.network, self.fails = nn.Linear(1, 1, bias=False), fails
        nn.init.zeros_(self.network.weight)
        self.optimisers = [torch.optim.SGD(self.parameters(), 1)]

    def batch(self, random):
        return None

    def step(self, batch, fraction):
        self.network.weight.grad = -torch.ones(1, 1)
        self.optimisers[0].step()
        return {"loss": self.fails() if self.fails and self.network.weight > 5 else 1.0}

    def validate(self, network):
        return Validation(
            name="distance", value=abs(network.weight.item() - 6), higher_is_better=False
        ), None


def walked(state, **settings):
    settings = TrainingSettings(**{"steps": 10, "schedule": "constant", "averaging": 0} | settings)
    run_loop(state, settings, Crew(torch.device("cpu")), lambda: None, Watcher(), silent)
    return state


def test_the_best_checkpoint_is_kept_not_the_last():
    state = walked(State(Walk(), ""))
    assert (state.task.network.weight.item(), state.best.weight.item()) == (10, 6)


def test_averaging_over_all_steps_gives_their_mean():
    assert walked(State(Walk(), ""), averaging=1).averaged.weight.item() == pytest.approx(5.5)


@pytest.mark.parametrize(
    ("fails", "advice"),
    [
        (lambda: float("nan"), "diverged at step 5. Try a lower learning rate"),
        (
            lambda: torch.empty(1 << 60, dtype=torch.uint8),
            "out of memory at step 5. Try a smaller batch",
        ),
    ],
)
def test_a_run_that_goes_wrong_stops_with_advice_and_its_last_good_checkpoint(fails, advice):
    state = State(Walk(fails), "")
    with pytest.raises(Refusal, match=advice):
        walked(state)
    assert state.best.weight.item() == 5


def test_shelved_arrays_live_in_a_file_and_leave_no_name_behind(tmp_path):
    shelf, arrays = (
        Shelf(tmp_path),
        [np.arange(12, dtype=kind).reshape(3, 4).T for kind in (np.uint8, np.float16)],
    )
    for array, kept in zip(arrays, [shelf.keep(array) for array in arrays], strict=True):
        assert np.array_equal(kept, array)
        assert not kept.flags.owndata
    assert list(tmp_path.iterdir()) == []


SMALL = {"steps": 12, "batch": 2, "crop": 32, "validations": 3, "scored": 0}


def test_a_paused_run_ends_with_the_weights_of_one_left_alone(tmp_path):
    class Pausing(Watcher):
        asked = pauses_at = 0

        def wants_pause(self):
            self.asked += 1
            return self.asked == self.pauses_at

    data, settings = write_pairs(tmp_path / "data"), DesmokingSettings(**SMALL)
    train("desmoking", data, settings, tmp_path / "alone", "")
    (pausing := Pausing()).pauses_at = 5
    with pytest.raises(Paused):
        train("desmoking", data, settings, tmp_path / "paused", "", watcher=pausing)
    train("desmoking", data, settings, tmp_path / "paused", "", watcher=(counting := Pausing()))
    assert counting.asked == 12 - 5 - 1
    alone, resumed = (load_model(tmp_path / name).weights for name in ("alone", "paused"))
    assert all(torch.equal(alone[name], resumed[name]) for name in alone)
    assert not checkpoint_of(tmp_path / "paused").exists()


def test_two_torchrun_processes_train_one_model(tmp_path):
    data, out = write_pairs(tmp_path / "data"), tmp_path / "two.safetensors"
    changes = [word for key, value in SMALL.items() for word in ("--set", f"{key}={value}")]
    torchrun = [
        Path(sys.executable).with_name("torchrun"),
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_port()}",
    ]
    done = subprocess.run(
        [*torchrun, "--no-python", VISCERA, "train", "desmoking", data, "-o", out, *changes],
        capture_output=True,
        text=True,
    )
    assert done.stdout.count("Wrote") == 1, done.stderr
    train("desmoking", data, DesmokingSettings(**SMALL), tmp_path / "one", "")
    two, one = load_model(out), load_model(tmp_path / "one")
    assert "2 processes" in two.card.runs[0].device
    # The first process draws a lone one's batches, so any difference is the second's gradients.
    assert (two.weights["head.weight"] - one.weights["head.weight"]).abs().max() > 1e-3
    assert two.card.runs[0].validations[-1].value > two.card.runs[0].validations[0].value
    assert two.card.trained_on == one.card.trained_on
