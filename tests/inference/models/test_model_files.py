import io
import os
import pickle
import threading
from functools import partial
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import torch
from safetensors.torch import save_file

from inference.models.file import load_model
from inference.models.locating import BUNDLED, CARD_KEY
from inference.refusal import Refusal
from inference.segmentation.segmenter import Segmenter
from inference.tasks import TASKS
from tests.support.site import viscera


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return partial(self.path.touch), ()


@pytest.mark.parametrize("save", [pickle.dump, torch.save])
def test_a_pickle_is_refused_and_nothing_in_it_runs(save, tmp_path):
    save(Trap(tmp_path / "ran"), content := io.BytesIO())
    (tmp_path / "m.safetensors").write_bytes(content.getvalue())
    with pytest.raises(Refusal, match="it is a pickle"):
        load_model(tmp_path / "m.safetensors")
    assert not (tmp_path / "ran").exists()


def test_a_truncated_model_is_refused(tmp_path):
    (tmp_path / "m").write_bytes((BUNDLED / "liver.safetensors").read_bytes()[:-9])
    with pytest.raises(Refusal, match="cut short"):
        load_model(tmp_path / "m")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"refiner_widths": [10**6] * 5}, "will not build: refiner_widths"),
        ({"refiner_widths": [1024] * 6}, "do not fit the network on its card"),
        ({"coarse_mm": 0.01}, "too fine for a scan of this size"),
    ],
)
def test_a_card_that_asks_for_an_absurd_network_is_refused(changes, cause, small_abdomen, tmp_path):
    liver = load_model("liver")
    card = liver.card.model_copy(update={"architecture": liver.card.architecture | changes})
    save_file(liver.weights, tmp_path / "m", {CARD_KEY: card.model_dump_json()})
    with pytest.raises(Refusal, match=cause):
        Segmenter(load_model(tmp_path / "m")).locate(small_abdomen[0])


def test_every_task_has_a_small_bundled_model_that_says_where_it_comes_from():
    sizes = [path.stat().st_size for path in BUNDLED.iterdir()]
    assert max(sizes) <= 8e6
    assert sum(sizes) <= 24e6
    for name, task in TASKS.items():
        if task.stands_in_for:
            continue
        card = load_model(task.bundled).card
        assert (card.task, card.name) == (name, task.bundled)
        assert "Non-commercial" in card.licence
        assert card.runs[-1].command.startswith(f"viscera train {name} ")
        assert card.metrics


def test_a_model_is_found_by_name_in_a_folder_or_on_a_hub(tmp_path):
    content = (BUNDLED / "desmoking.safetensors").read_bytes()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(
                200 if self.path == "/team/clear/resolve/main/model.safetensors" else 404
            )
            for header in (
                ("ETag", sha256(content).hexdigest()),
                ("X-Repo-Commit", "a" * 40),
                ("Content-Length", len(content)),
            ):
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    (tmp_path / "ours.safetensors").write_bytes(content)
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = {
            key: value for key, value in os.environ.items() if "proxy" not in key.lower()
        }
        environment |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "VISCERA_MODELS": str(tmp_path),
        }
        found = [
            viscera("card", name, env=environment)
            for name in ("ours", "hf://team/clear", "hf://team/none")
        ]
        hub.shutdown()
    assert '"task": "desmoking"' in found[0].stdout == found[1].stdout
    assert (found[2].returncode, found[2].stderr.count("\n")) == (2, 1)
