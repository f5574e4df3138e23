from django.urls import path, re_path

from chat import embed, views
from chat.mcp import page

app_name = "chat"
urlpatterns = [
    path("session/", views.session, name="session"),
    path("handoff/", views.HandoffView.as_view(), name="handoff"),
    path("approve/<uuid:errand_id>/", page.approval, name="approval"),
    re_path(r"^widget/(?P<name>[a-z]+\.(?:js|css))?$", embed.widget, name="widget"),
]
