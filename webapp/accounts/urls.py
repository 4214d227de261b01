from django.urls import path
from rest_framework.routers import SimpleRouter

from webapp.accounts.api import entrance, own, teams

router = SimpleRouter()
router.register("teams", teams.TeamViewSet)
router.register("invitations", teams.InvitationViewSet)
router.register("tokens", own.TokenViewSet)
router.register("two-factor", own.TwoFactorViewSet, "two-factor")

urlpatterns = [
    path("me/", own.MeView.as_view()),
    path("provider-link/", own.ProviderLinkView.as_view()),
    path("sign-in/", entrance.SignInView.as_view()),
    path("sign-out/", entrance.SignOutView.as_view()),
    path("setup/", entrance.SetupView.as_view()),
    path("password/", entrance.PasswordView.as_view()),
    path("acceptance/", entrance.AcceptanceView.as_view()),
    path("entrance/", entrance.WaysInView.as_view()),
    path("entrance/forgotten/", entrance.ForgottenView.as_view()),
    path("entrance/invitation/", entrance.InvitationView.as_view()),
    path("entrance/newcomer/", entrance.NewcomerView.as_view()),
    path("entrance/provider/", entrance.ProviderView.as_view()),
    *router.urls,
]
