from django.urls import path, re_path

from chat import photo_views, views
from chat.handoff.views import HandoffView
from chat.mcp import page

app_name = "chat"
urlpatterns = [
    path("session/", views.session, name="session"),
    path("handoff/", HandoffView.as_view(), name="handoff"),
    path("approve/<uuid:conversation_id>/", page.approval, name="approval"),
    path("files/<uuid:conversation_id>/", photo_views.upload_file, name="files"),
    path("photos/<uuid:conversation_id>/", photo_views.upload, name="photos"),
    path("photos/<uuid:conversation_id>/<uuid:photo_id>/", photo_views.photo, name="photo"),
    re_path(r"^widget/(?P<name>[a-z]+\.(?:js|css))?$", views.widget, name="widget"),
]
