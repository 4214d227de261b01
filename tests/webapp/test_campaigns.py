import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import browser_like
from tests.support.datasets import answer, items_of, new_campaign, new_dataset, stills
from tests.support.frames import blotches, folder_files, write_video
from tests.support.pairs import pair_files


def batch(client, campaign, **given):
    return client.make(f"{campaign}/batch/", **given)


def states(owner, campaign):
    return {
        state: count
        for state, count in owner.read(f"{campaign}/progress/")["states"].items()
        if count
    }


def test_annotators_at_once_answer_each_frame_as_often_as_wanted_and_no_more(team):
    owner = team["annotator"]
    campaign = new_campaign(owner, new_dataset(owner, stills(40)), overlap=0.25, batch_size=4)

    def work(client):
        while frames := batch(client, campaign):
            assert batch(client, campaign) == frames  # As after a reload.
            answer(client, campaign, frames)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, [team[name] for name in ("annotator", "colleague", "admin", "root")]))
    rows = list(
        csv.DictReader(io.StringIO(owner.get(f"{campaign}/table/").content.decode("utf-8-sig")))
    )
    assert len(rows) == len({(row["file"], row["annotator"]) for row in rows}) == 50
    assert states(owner, campaign) == {"agreed": 40}


def test_late_repeated_and_undone_answers_all_end_right(team):
    owner, colleague = team["admin"], team["colleague"]
    campaign = new_campaign(owner, new_dataset(owner, stills(2)), overlap=0)
    frames = batch(colleague, campaign)
    assert batch(owner, campaign) == []
    ids = ", ".join(str(each["id"]) for each in frames)
    owner.site.sql(
        f"UPDATE campaigns_assignment SET expires_at = '2020-01-01' WHERE frame_id IN ({ids})"
    )
    assert batch(owner, campaign) == frames

    for sequence, tags in (5, ["tool"]), (5, ["tool"]), (4, ["blur"]):
        answer(colleague, campaign, frames, tags, sequence=sequence)
    assert [each["tags"] for each in owner.read(f"{campaign}/frames/?state=agreed")["results"]] == [
        ["tool"]
    ] * 2
    answer(colleague, campaign, frames[:1], None)
    assert states(owner, campaign) == {"agreed": 1, "waiting": 1}
    assert batch(colleague, campaign) == frames[:1]
    assert "1 frames have no answer" in owner.post(f"{campaign}/finish/").text


def test_gold_frames_check_each_annotator_and_bad_work_is_reopened_for_others(team):
    owner, careless, careful = team["admin"], team["annotator"], team["colleague"]
    files = stills(6)
    files["frames.csv"] = "\n".join(["file,tags", *(f"{name},tool" for name in files)]).encode()
    campaign = new_campaign(owner, new_dataset(owner, files), overlap=0, gold=1)
    answer(careless, campaign, frames := batch(careless, campaign))
    assert len(frames) == 6
    (judged,) = owner.read(f"{campaign}/progress/")["annotators"]
    assert (judged["gold"], judged["gold_right"]) == (1, 0)
    assert careless.post(f"{campaign}/reopen/", json={"annotator": judged["id"]}).status_code == 403

    owner.make(f"{campaign}/reopen/", annotator=judged["id"])
    assert (batch(careless, campaign), len(batch(owner, campaign))) == ([], 6)
    assert batch(careful, campaign) == []
    people = {
        each["name"]: each["id"] for each in owner.read(f"{campaign}/progress/")["annotators"]
    }
    owner.make(
        f"{campaign}/reassign/", annotator=people[owner.username], to=people[careful.username]
    )
    answer(careful, campaign, batch(careful, campaign), ["tool"], seconds=2)
    (judged,) = (
        each
        for each in owner.read(f"{campaign}/progress/")["annotators"]
        if each["name"] == careful.username
    )
    assert (judged["gold_right"], judged["per_minute"]) == (1, 30)
    assert states(owner, campaign) == {"agreed": 5, "settled": 1}
    assert (
        "cannot be removed"
        in owner.patch(f"{campaign}/", json={"tags": [{"name": "glare", "instructions": ""}]}).text
    )


@pytest.mark.embedded_only
def test_frames_accepted_on_the_models_word_are_audited_unprompted_and_stay_marked(
    team, sample_frames
):
    owner = team["annotator"]
    campaign = new_campaign(
        owner,
        new_dataset(owner, folder_files(sample_frames)),
        overlap=0,
        suggestions=True,
        batch_size=100,
    )
    owner.settle()
    owner.make(f"{campaign}/acceptance/", certainty=0.5, sample=20)
    assert "audit have no answer" in owner.post(f"{campaign}/finish/").text
    audit = batch(owner, campaign)
    assert [frame["model_suggests"] for frame in audit] == [None] * 20
    said = {
        each["id"]: each["model_suggests"]
        for page in range(1, 6)
        for each in owner.read(f"{campaign}/frames/?state=accepted&page={page}")["results"]
    }
    for at, frame in enumerate(audit):
        answer(
            owner,
            campaign,
            [frame],
            said[frame["id"]] if at else [] if said[frame["id"]] else ["tool"],
        )

    version = owner.read(
        f"/api/versions/{owner.succeeded(owner.start(f'{campaign}/finish/'))['version']}/"
    )
    assert version["report"]["decided_by"] == {"person": 20, "model": 40}
    assert version["report"]["audit"] == {
        "accepted": 60,
        "sample": 20,
        "audited": 20,
        "wrong": 1,
        "bound": pytest.approx(0.2161, abs=1e-4),
    }
    entries = items_of(owner, version) + items_of(owner, version, show="removed")
    assert sum(each["tagged_by"] == "model" for each in entries) == 40
    assert all(each["removed"] == bool(each["tags"]) for each in entries)
    assert "is closed" in owner.post(f"{campaign}/batch/", json={}).text


def test_a_videos_strip_shows_only_ones_own_answers(team, tmp_path):
    owner, colleague = team["annotator"], team["colleague"]
    video = write_video(tmp_path / "op.mp4", [blotches(at) for at in range(6)]).read_bytes()
    campaign = new_campaign(
        owner, new_dataset(owner, {"op.mp4": video}, interval_s=0), batch_size=2
    )
    path = f"{campaign}/strip/{batch(owner, campaign)[0]['id']}/"
    answer(owner, campaign, owner.read(path)[1:5], ["smoke"])
    assert [each["own"] and each["own"]["tags"] for each in owner.read(path)] == [
        None,
        *[["smoke"]] * 4,
        None,
    ]
    assert [each["own"] for each in colleague.read(path)] == [None] * 6


def rater(site, study, **details):
    client, key = browser_like(site), study["link"].rpartition(".")[2]
    return client, client.post(
        f"/api/rating/{study['id']}/", json={"key": key, "join": True, **details}
    )


def test_outside_raters_rate_a_blind_even_mix_until_the_link_expires(team):
    owner, real = team["annotator"], stills(6)
    sets = (
        new_dataset(owner, real, name="Real"),
        new_dataset(owner, pair_files(6), "pairs", name="Made"),
    )
    study = owner.make(
        "/api/rating-studies/",
        name="Smoke",
        kind="survey",
        version=sets[0]["id"],
        against=sets[1]["id"],
        per_rater=6,
        groups=["Medical", "Lay"],
    )
    path, orders = f"/api/rating/{study['id']}", []
    assert "Choose your group" in rater(owner.site, study)[1].text
    assert rater(owner.site, study | {"link": "x.guess"})[1].status_code == 404
    for group in "Medical", "Lay", "Lay":
        client, sitting = rater(owner.site, study, group=group, name="=cmd()")
        assert not any(word in sitting.text for word in ("Real,", "Made", ".png", "Smoke"))
        orders.append([client.get(f"{path}/{at}/shown/").content for at in range(6)])
        assert sum(picture in real.values() for picture in orders[-1]) == 3
        assert client.put(f"{path}/0/", json={"values": {"real": 5}}).status_code == 400
        for at, picture in enumerate(orders[-1]):
            client.put(
                f"{path}/{at}/", json={"values": {"real": 4 if picture in real.values() else 1}}
            ).raise_for_status()
    assert len({*orders[0], *orders[1]}) == 12
    assert client.get("/api/datasets/").status_code == 401

    results = owner.read(f"/api/rating-studies/{study['id']}/results/")
    assert [
        (row["group"], row["condition"][:4], row["ratings"], row["mean"]["value"])
        for row in results
    ] == [
        (group, name, count, mean)
        for group, count in [("Everyone", 9), ("Lay", 6), ("Medical", 3)]
        for name, mean in [("Made", 1), ("Real", 4)]
    ]
    assert owner.get(f"/api/rating-studies/{study['id']}/table/").text.count("'=cmd()") == 18
    assert team["colleague"].get(f"/api/rating-studies/{study['id']}/").status_code == 404
    owner.make(f"/api/rating-studies/{study['id']}/link/", days=0)
    assert client.get(f"{path}/0/shown/").status_code == 404
