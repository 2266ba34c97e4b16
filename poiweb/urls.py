from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from django.views.decorators.cache import cache_control, cache_page
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularAPIView

from poiweb import views

# Each app's urls.py holds its pages and its API calls, with their whole paths.
APPS = [
    "accounts",
    "projects",
    "jobs",
    "places",
    "functions",
    "gold",
    "runs",
    "cultures",
    "review",
    "exports",
    "log",
]
# The schema takes a third of a second to make. The process keeps it, and browsers do not.
WEEK = 7 * 24 * 3600

handler404 = "poiweb.views.not_found"
handler500 = "poiweb.errors.server_error"
urlpatterns = [
    path("healthz", views.health, name="health"),
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path(
        "api/schema/",
        cache_control(max_age=0)(cache_page(WEEK)(SpectacularAPIView.as_view())),
        name="schema",
    ),
    path("api/docs/", TemplateView.as_view(template_name="api_docs.html"), name="api-docs"),
    *(path("", include(f"labeling.{app}.urls")) for app in APPS),
]
