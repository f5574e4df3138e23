from drf_spectacular.extensions import OpenApiViewExtension
from drf_spectacular.utils import extend_schema


class AddProduct(OpenApiViewExtension):
    target_class = "oscarapi.views.basket.AddProductView"

    def view_replacement(self):
        view = self.target_class

        @extend_schema(
            summary="Add a product to the basket",
            request=view.add_product_serializer_class,
            responses=view.serializer_class,
        )
        class Corrected(view):
            pass

        return Corrected
