from django.urls import path

from .api import GiftWrap

urlpatterns = [path("cart/gift-wrap/", GiftWrap.as_view())]
