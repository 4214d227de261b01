from rest_framework.routers import SimpleRouter

from webapp.ultrasound.views import ClipViewSet, PlacementViewSet

router = SimpleRouter()
router.register("clips", ClipViewSet)
router.register("placements", PlacementViewSet)
urlpatterns = router.urls
