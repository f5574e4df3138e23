from django.urls import path, re_path

from shop.storefront.views import catalogue, site

urlpatterns = [
    path("", catalogue.home, name="home"),
    path("products/", catalogue.products, name="products"),
    path("categories/<str:slug>/", catalogue.products, name="category"),
    re_path(r"^theme/(?P<colour>[0-9a-fA-F]{6})\.css$", site.colours, name="theme"),
]
