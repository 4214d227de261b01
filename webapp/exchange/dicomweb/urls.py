from django.urls import re_path

from webapp.exchange.dicomweb.retrieve import FramesView, MetadataView, RetrieveView
from webapp.exchange.dicomweb.search import SearchView
from webapp.exchange.dicomweb.store import StoreView


class StudyView(RetrieveView, StoreView):
    """One study's URL serves both for retrieving and for storing."""


STUDY = r"studies/(?P<study>[^/]+)"
SERIES = rf"{STUDY}/series/(?P<series>[^/]+)"
INSTANCE = rf"{SERIES}/instances/(?P<instance>[^/]+)"

urlpatterns = [
    re_path(r"^(?P<level>studies)/?$", StoreView.as_view()),
    re_path(r"^(?P<level>series|instances)/?$", SearchView.as_view()),
    re_path(rf"^{STUDY}/(?P<level>series|instances)/?$", SearchView.as_view()),
    re_path(rf"^{SERIES}/(?P<level>instances)/?$", SearchView.as_view()),
    re_path(rf"^{STUDY}/?$", StudyView.as_view()),
    *(re_path(rf"^{level}/?$", RetrieveView.as_view()) for level in (SERIES, INSTANCE)),
    *(
        re_path(rf"^{level}/metadata$", MetadataView.as_view())
        for level in (STUDY, SERIES, INSTANCE)
    ),
    re_path(rf"^{INSTANCE}/frames/(?P<frames>\d{{1,9}}(?:,\d{{1,9}})*)$", FramesView.as_view()),
]
