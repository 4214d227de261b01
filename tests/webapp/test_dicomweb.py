import numpy as np
import pydicom
import pytest
from dicomweb_client import DICOMwebClient
from requests import HTTPError, Session

from tests.support.dicom import ball_series, identity, series_of, zipped
from tests.support.waiting import eventually


def client_of(member):
    session = Session()
    session.trust_env = False
    return DICOMwebClient(
        f"{member.site.url}/dicomweb", session=session, headers=member.authorization
    )


def test_a_client_stores_searches_and_retrieves_within_its_team(team, small_abdomen):
    client, images = client_of(team["clinician"]), series_of(small_abdomen[0])
    study = images[9].StudyInstanceUID
    series = images[9].SeriesInstanceUID
    instance = images[9].SOPInstanceUID
    assert len(client.store_instances(images).ReferencedSOPSequence) == len(images)

    for filters, count in [
        ({"PatientName": "tester*"}, 1),
        ({"PatientName": "*r^T?rr*"}, 1),
        ({"00100020": "MRN-40417", "StudyDate": "20260101-"}, 1),
        ({"PatientID": "MRN"}, 0),
        ({"StudyDate": "20260215"}, 0),
        ({"ModalitiesInStudy": "MR"}, 0),
    ]:
        assert len(client.search_for_studies(search_filters=filters)) == count
    assert len(client.search_for_instances(study, series, limit=10, offset=60)) == len(images) - 60
    assert client.retrieve_instance(study, series, instance).PixelData == images[9].PixelData
    assert client.retrieve_instance_frames(study, series, instance, [1]) == [images[9].PixelData]
    assert (
        len(client.retrieve_series(study, series))
        == len(client.retrieve_series_metadata(study, series))
        == len(images)
    )

    team["clinician"].settle()
    found = pydicom.Dataset.from_json(client.search_for_studies()[0])
    assert (found.ModalitiesInStudy, found.NumberOfStudyRelatedSeries) == (["CT", "SEG", "SR"], 3)
    seg_series = client.search_for_series(study, search_filters={"Modality": "SEG"})[0]["0020000E"][
        "Value"
    ][0]
    (seg,) = client.retrieve_series(study, seg_series)
    (frame,) = client.retrieve_instance_frames(study, seg_series, seg.SOPInstanceUID, [6])
    assert np.array_equal(
        np.unpackbits(np.frombuffer(frame, "u1"), bitorder="little"), seg.pixel_array[5].ravel()
    )

    for outsider in map(client_of, [team["admin"], team["admin"].site.new_team()["clinician"]]):
        assert outsider.search_for_studies() == outsider.search_for_instances() == []
        with pytest.raises(HTTPError, match="404"):
            outsider.retrieve_study(study)


def test_slices_stored_one_by_one_make_one_series(clinician):
    client = client_of(clinician)
    for image in ball_series(heights=range(4)):
        client.store_instances([image], image.StudyInstanceUID)
    eventually(lambda: len(client.search_for_instances()) == 4)
    assert len(clinician.all("series")) == 1


def test_images_whose_uids_were_removed_are_served_with_stand_ins(clinician):
    clinician.upload(zipped(ball_series(**dict.fromkeys([*identity(), "SOPInstanceUID"], ""))))
    client = client_of(clinician)
    listed = [pydicom.Dataset.from_json(each) for each in client.search_for_instances()]
    served = client.retrieve_study(listed[0].StudyInstanceUID)
    assert (
        len({each.SOPInstanceUID for each in listed} & {each.SOPInstanceUID for each in served})
        == 31
    )
