from django.contrib import admin
from django.contrib.auth.views import LoginView
from django.http import HttpResponse
from django.urls import include, path
from django.views.generic import TemplateView
from rest_framework.routers import SimpleRouter

from tests.chat.site import api

router = SimpleRouter(use_regex_path=False)
router.register("api/v1/shows", api.Shows, "shows")
router.register("api/v1/wishes", api.Wishes, "wishes")
router.register("api/v1/bookings", api.Bookings, "bookings")
router.register("api/v1/donations", api.Donations, "donations")
router.register("api/v1/echo", api.Echo, "echo")
router.register("api/v1/reviews", api.Reviews, "reviews")
router.register("api/v1/passwords", api.Passwords, "passwords")
router.register("api/v1/staff/shows", api.StaffShows, "staff-shows")
router.register("internal/donations", api.Donations, "internal")

page = TemplateView.as_view(template_name="theatre.html")
urlpatterns = [
    *router.urls,
    path("", page),
    path("about/", page),
    path("favicon.ico", lambda request: HttpResponse(status=204)),
    path("login/", LoginView.as_view(template_name="theatre.html")),
    path("admin/", admin.site.urls),
    path("chat/", include("chat.urls")),
]
