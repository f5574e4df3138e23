from django.urls import path

from chat import views

app_name = "chat"
urlpatterns = [
    path("session/", views.session, name="session"),
    path("handoff/", views.HandoffView.as_view(), name="handoff"),
]
