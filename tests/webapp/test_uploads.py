import base64

from tests.support.dicom import ball_series, zipped

BYTES = {"Content-Type": "application/offset+octet-stream"}


def begin(client, size):
    name = base64.b64encode("Übersicht.zip".encode()).decode()
    created = client.post(
        "/api/uploads/", headers={"Upload-Length": str(size), "Upload-Metadata": f"filename {name}"}
    )
    return created.raise_for_status().headers["Location"]


def append(client, url, offset, content):
    return client.patch(
        url, content=content, headers={**BYTES, "Upload-Offset": str(offset)}
    ).status_code


def test_an_interrupted_upload_goes_on_where_it_stopped(team):
    clinician, content = team["clinician"], zipped(ball_series())
    url = begin(clinician, len(content))
    uploads = {"uploads": [url.split("/")[-2]]}
    assert append(clinician, url, 0, content[:5000]) == 204
    assert append(clinician, url, 0, content[:5000]) == 409
    assert "unfinished" in clinician.post("/api/scans/", json=uploads).text
    assert team["root"].head(url).status_code == 404

    offset = int(clinician.head(url).headers["Upload-Offset"])
    assert append(clinician, url, offset, content[offset:] + b"more") == 400
    assert append(clinician, url, offset, content[offset:]) == 204
    job = clinician.finished(clinician.start("/api/scans/", json=uploads))
    assert (job["state"], job["title"]) == ("succeeded", "Übersicht.zip")
    assert clinician.post("/api/scans/", json=uploads).status_code == 400


def test_an_upload_past_the_limit_is_refused_at_once(clinician):
    assert "32 GiB" in clinician.post("/api/uploads/", headers={"Upload-Length": str(1 << 40)}).text
