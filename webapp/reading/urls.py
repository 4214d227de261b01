from rest_framework.routers import SimpleRouter

from webapp.reading.api import records
from webapp.reading.api.versions import VersionReadingViewSet

router = SimpleRouter()
router.register("segmentations", VersionReadingViewSet, "version-reading")
router.register("series", records.SeriesReadingViewSet, "series-reading")
router.register("patients", records.PatientHistoryViewSet, "patient-history")
router.register("measurements", records.MeasurementViewSet)
router.register("plans", records.PlanViewSet)
urlpatterns = router.urls
