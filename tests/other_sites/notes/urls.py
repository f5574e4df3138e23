from django.urls import include, path
from rest_framework import routers, serializers, viewsets
from rest_framework.response import Response
from rest_framework_simplejwt.views import TokenObtainPairView, TokenRefreshView

NOTES = []


class Note(serializers.Serializer):
    text = serializers.CharField()
    author = serializers.CharField(read_only=True)


class Notes(viewsets.GenericViewSet):
    serializer_class = Note

    def list(self, request):
        return Response([note for note in NOTES if note["author"] == request.user.username])

    def create(self, request):
        note = Note(data=request.data)
        note.is_valid(raise_exception=True)
        NOTES.append({**note.validated_data, "author": request.user.username})
        return Response(NOTES[-1], 201)


router = routers.DefaultRouter()
router.register("notes", Notes, "notes")
urlpatterns = [
    path("api/token/", TokenObtainPairView.as_view()),
    path("api/token/refresh/", TokenRefreshView.as_view()),
    path("api/chat/", include("chat.urls")),
    path("api/", include(router.urls)),
]
