from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("accounts/", include("allauth.urls")),
    path("api/", include("shop.api.urls")),
    path("chat/", include("chat.urls")),
    path("sandbox/", include("shop.payments.sandbox.urls")),
]
