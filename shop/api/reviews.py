"""Reviews of a product, and questions about it."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.reviews import products, questions
from shop.reviews import services as reviews
from shop.reviews.models import Question, Review


class ReviewSerializer(serializers.ModelSerializer):
    author = serializers.CharField(read_only=True)

    class Meta:
        model = Review
        fields = ["author", "rating", "text", "created"]
        read_only_fields = ["created"]
        extra_kwargs = {"rating": {"help_text": "Stars."}}


class ReviewsSerializer(serializers.Serializer):
    rating = serializers.FloatField(allow_null=True, help_text="The average, from 1 to 5.")
    reviews = serializers.IntegerField()
    results = ReviewSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class QuestionSerializer(serializers.ModelSerializer):
    answer = serializers.CharField(read_only=True, help_text="From staff. Empty until they answer.")

    class Meta:
        model = Question
        fields = ["text", "answer", "created"]
        read_only_fields = ["created"]


class ShortPageQuery(PageQuery):
    limit = serializers.IntegerField(min_value=1, max_value=100, default=10)


class QuestionQuery(ShortPageQuery):
    q = serializers.CharField(label="Search", required=False, allow_blank=True, max_length=500)


class Reviews(Endpoint):
    tag = "reviews"

    @operation(
        "reviews_list",
        "Reviews",
        access=ANYONE,
        query=ShortPageQuery,
        response=ReviewsSerializer,
        card="reviews",
        choices={"product": "products_list"},
        examples=["is it any good?", "what do other buyers say about it", "how many stars"],
    )
    def get(self, product: int) -> dict[str, Any]:
        """A product's rating, and what its buyers wrote, newest first."""
        rating = reviews.rating(products.on_sale(product))
        summary = {"rating": rating.average, "reviews": rating.count}
        return summary | paginate(self, reviews.public(product))


class OwnReview(Endpoint):
    tag = "reviews"

    @operation(
        "reviews_write",
        "Write a review",
        body=ReviewSerializer,
        response=ReviewSerializer,
        approve="Publish the review",
        choices={"product": "products_list"},
        examples=[
            "give it five stars",
            "I want to leave feedback on the mug",
            "change my rating",
            "publish my opinion: three out of five",
        ],
    )
    def put(self, product: int) -> Review:
        """Publish the customer's review of a product that they bought, in place of any earlier
        one. It shows their first name."""
        return reviews.find(self.write(lambda: reviews.write(self.user, product, **self.data)))

    @operation(
        "reviews_delete",
        "Delete my review",
        choices={"product": "products_list"},
        examples=["take my review down"],
    )
    def delete(self, product: int) -> None:
        """Delete the customer's review of a product."""
        self.write(lambda: reviews.delete(self.user, product))


class Questions(Endpoint):
    tag = "questions"

    @operation(
        "questions_list",
        "Questions and answers",
        access=ANYONE,
        query=QuestionQuery,
        response=QuestionSerializer(many=True),
        card="questions",
        choices={"product": "products_list"},
        examples=[
            "has anyone asked if it is dishwasher safe?",
            "show the Q&A for this",
            "was my question answered",
            "what has the shop told others about this product",
        ],
    )
    def get(self, product: int) -> dict[str, Any]:
        """Questions about a product that staff have answered, and the customer's own."""
        rows = questions.visible(products.on_sale(product).pk, self.shopper.user)
        return paginate(self, questions.search(rows, q) if (q := self.query.get("q")) else rows)

    @operation(
        "questions_ask",
        "Ask about a product",
        body=QuestionSerializer,
        response=QuestionSerializer,
        status=201,
        approve="Send the question",
        choices={"product": "products_list"},
        examples=[
            "ask the shop whether it shrinks",
            "the page doesn't mention this, can you check with the maker?",
            "post a question about this item",
        ],
    )
    def post(self, product: int) -> Question:
        """Ask staff about a product. They answer by email, and publish the question with it."""
        return questions.find(
            self.write(lambda: questions.ask(self.user, product, self.data["text"]))
        )


urlpatterns = [
    path("products/<int:product>/reviews/", Reviews.as_view()),
    path("products/<int:product>/reviews/mine/", OwnReview.as_view()),
    path("products/<int:product>/questions/", Questions.as_view()),
]
