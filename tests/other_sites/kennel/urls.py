from django.contrib.auth import get_user_model, login
from django.shortcuts import render
from django.urls import include, path
from dogs import models
from rest_framework import pagination, routers, serializers, viewsets
from rest_framework.schemas.openapi import AutoSchema


class DietSerializer(serializers.ModelSerializer):
    class Meta:
        model = models.Diet
        fields = "__all__"


class DogSerializer(serializers.ModelSerializer):
    url = serializers.HyperlinkedIdentityField("dogs-detail", lookup_field="slug")

    class Meta:
        model = models.Dog
        exclude = ("keeper",)


class FeedingSerializer(serializers.ModelSerializer):
    diets = serializers.SlugRelatedField(
        "name", many=True, required=False, queryset=models.Diet.objects.all()
    )

    class Meta:
        model = models.Feeding
        fields = ("id", "eater", "time", "food", "grams", "notes", "diets")


class OutingSerializer(serializers.ModelSerializer):
    dog = serializers.HyperlinkedRelatedField(
        "dogs-detail", lookup_field="slug", queryset=models.Dog.objects.all()
    )

    class Meta:
        model = models.Outing
        fields = "__all__"


class ByNumber(pagination.PageNumberPagination):
    page_size = 25


class ByOffset(pagination.LimitOffsetPagination):
    default_limit = 100


class ByCursor(pagination.CursorPagination):
    page_size, ordering = 30, "id"


class Diets(viewsets.ModelViewSet):
    queryset, serializer_class = models.Diet.objects.order_by("id"), DietSerializer


class Dogs(viewsets.ModelViewSet):
    queryset, serializer_class = models.Dog.objects.order_by("id"), DogSerializer
    pagination_class, lookup_field = ByNumber, "slug"

    def get_queryset(self):
        return self.queryset.filter(keeper=self.request.user.pk)

    def perform_create(self, serializer):
        serializer.save(keeper=self.request.user)


class Feedings(viewsets.ModelViewSet):
    queryset = models.Feeding.objects.order_by("id").prefetch_related("diets")
    serializer_class, pagination_class = FeedingSerializer, ByOffset


class Outings(viewsets.ModelViewSet):
    queryset, serializer_class = models.Outing.objects.all(), OutingSerializer
    pagination_class = ByCursor


class Menus(Diets):
    schema = AutoSchema()


def home(request, name):
    login(request, get_user_model().objects.get(username=name))
    return render(request, "home.html")


router = routers.DefaultRouter()
for view in (Diets, Dogs, Feedings, Outings, Menus):
    router.register(view.__name__.lower(), view, view.__name__.lower())
urlpatterns = [
    path("as/<name>/", home),
    path("api/chat/", include("chat.urls")),
    path("api/", include(router.urls)),
]
