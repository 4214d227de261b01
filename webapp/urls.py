from csp.decorators import csp_replace
from django.contrib import admin
from django.urls import include, path, re_path
from django.views.decorators.cache import cache_page
from django.views.generic import RedirectView
from django_otp.plugins.otp_static.models import StaticDevice
from django_otp.plugins.otp_totp.models import TOTPDevice
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from webapp.accounts import oidc
from webapp.audit.api import AuditViewSet
from webapp.campaigns.api import raters
from webapp.campaigns.api.campaigns import CampaignViewSet
from webapp.campaigns.api.studies import RatingStudyViewSet
from webapp.core import pages
from webapp.datasets.api.datasets import DatasetViewSet
from webapp.datasets.api.versions import ItemPartView, VersionViewSet
from webapp.exchange import api as exchange
from webapp.jobs.api import JobViewSet
from webapp.operation import health, metrics
from webapp.operation.api import OperationView
from webapp.streams import api as streams
from webapp.studies.api import patients
from webapp.studies.api import views as studies
from webapp.studies.api.worklist import WorklistViewSet
from webapp.studio.api import ConversionViewSet
from webapp.training.api import registry, runs
from webapp.uploads import tus
from webapp.uploads.api import ScansView
from webapp.withdrawal.api import WithdrawalViewSet

# It takes seconds to make, and anyone may ask for it.
schema = cache_page(24 * 3600)(SpectacularAPIView.as_view(authentication_classes=[]))
swagger_styles = csp_replace({"style-src": ["'self'", "'unsafe-inline'"]})
router = SimpleRouter()
router.register("jobs", JobViewSet)
router.register("patients", patients.PatientViewSet)
router.register("studies", patients.StudyViewSet)
router.register("worklist", WorklistViewSet, "worklist")
router.register("patients", WithdrawalViewSet, "withdrawal")
router.register("audit", AuditViewSet)
router.register("series", studies.SeriesViewSet)
router.register("segmentations", studies.SegmentationViewSet)
router.register("marks", studies.MarkViewSet)
router.register("sessions", streams.SessionViewSet)
router.register("devices", streams.DeviceViewSet)
router.register("inlets", exchange.InletViewSet)
router.register("destinations", exchange.DestinationViewSet)
router.register("datasets", DatasetViewSet)
router.register("versions", VersionViewSet)
router.register("campaigns", CampaignViewSet)
router.register("rating-studies", RatingStudyViewSet, "rating-study")
router.register("tasks", registry.TaskViewSet, "task")
router.register("models", registry.ModelViewSet)
router.register("promotions", registry.PromotionViewSet)
router.register("runs", runs.RunViewSet)
router.register("scores", runs.ScoreViewSet)
router.register("experiments", runs.ExperimentViewSet)
router.register("conversions", ConversionViewSet)

api = [
    path("", include("webapp.accounts.urls")),
    path("operation/", OperationView.as_view()),
    path("uploads/", tus.UploadsView.as_view()),
    path("uploads/<uuid:pk>/", tus.UploadView.as_view(), name="upload"),
    path("scans/", ScansView.as_view()),
    path("samples/", studies.SampleView.as_view()),
    path("items/<int:pk>/<slug:role>/", ItemPartView.as_view()),
    path("rating/<uuid:study>/", raters.SittingView.as_view()),
    path("rating/<uuid:study>/<int:position>/", raters.RatingView.as_view()),
    path("rating/<uuid:study>/<int:position>/<slug:role>/", raters.RatedMediaView.as_view()),
    path("receiver/", exchange.ReceiverView.as_view()),
    path("pairing/", streams.PairingView.as_view()),
    path("session-protocol/", streams.ProtocolView.as_view()),
    path("schema/", schema, name="schema"),
    path("docs/", swagger_styles(SpectacularSwaggerSplitView.as_view())),
    path("", include("webapp.reading.urls")),
    path("", include("webapp.ultrasound.urls")),
    *router.urls,
]

# Two-factor devices are managed on the People page. Django's admin would show their secrets.
admin.site.unregister([TOTPDevice, StaticDevice])

urlpatterns = [
    path("healthz", health.ready),
    path("metrics", metrics.exposition),
    path("oidc/return", oidc.arrival),
    path("viscera.crt", streams.authority_certificate),
    path("api/", include(api)),
    path("dicomweb/", include("webapp.exchange.dicomweb.urls")),
    # One way to sign in, so that its limit on guesses covers everyone.
    path("admin/login/", RedirectView.as_view(url="/")),
    path("admin/", admin.site.urls),
    re_path(r"^(?!(?:api|admin|dicomweb|static|media|ws)(?:/|$))", pages.front_end),
]
