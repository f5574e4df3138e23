"""Favourites, reviews, product questions and the shop's policies."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import PageQuery, next_url, page_of, paginate, whole
from shop.api.products import ProductRowSerializer, describe_listing
from shop.content import policies
from shop.core.serializers import Id
from shop.reviews import favourites, products, questions
from shop.reviews import services as reviews
from shop.reviews.models import Question, Review


class FavouriteSerializer(serializers.Serializer):
    product = Id()
    name = serializers.CharField()
    is_favourite = serializers.BooleanField()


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


class PolicyQuery(serializers.Serializer):
    q = serializers.CharField(label="Question", max_length=500)


class PassageSerializer(serializers.Serializer):
    policy = serializers.CharField()
    heading = serializers.CharField()
    text = serializers.CharField()
    url = serializers.CharField()


class PolicyLinkSerializer(serializers.Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    url = serializers.CharField(source="get_absolute_url")


class PolicySerializer(PolicyLinkSerializer):
    body = serializers.CharField()


class Favourites(Endpoint):
    tag = "favourites"

    @operation(
        "favourites_list",
        "My favourites",
        query=PageQuery,
        response=page_of(ProductRowSerializer),
        card="products",
        omit=["url", "image"],
        examples=["my wishlist", "show the things I liked", "what did I save for later?"],
    )
    def get(self) -> dict[str, Any]:
        """The customer's favourite products that are on sale."""
        limit = self.query["limit"]
        page = favourites.listed(self.user, (self.query["page"] - 1) * limit, limit)
        return {
            "results": [describe_listing(listing) for listing in page.rows],
            "next": next_url(self) if page.has_next else None,
        }


class Favourite(Endpoint):
    tag = "favourites"

    @operation(
        "favourites_add",
        "Add to favourites",
        response=FavouriteSerializer,
        effect="reversible",
        choices={"product": "products_list"},
        examples=[
            "put this on my wishlist",
            "save it for later",
            "I love that, remember it for me",
        ],
    )
    def put(self, product: int) -> dict[str, Any]:
        """Keep a product among the favourites."""
        self.write(lambda: favourites.add(self.user, product))
        kept = favourites.has(self.user, product)
        return {"product": product, "name": products.on_sale(product).name, "is_favourite": kept}

    @operation(
        "favourites_remove",
        "Remove from favourites",
        effect="reversible",
        choices={"product": "favourites_list"},
        examples=["take it off my wishlist", "unsave that one"],
    )
    def delete(self, product: int) -> None:
        """Remove a product from the favourites."""
        self.write(lambda: favourites.remove(self.user, product))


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
        rating = reviews.rating(products.on_sale(product).pk)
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
        query=ShortPageQuery,
        response=page_of(QuestionSerializer),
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
        return paginate(self, questions.visible(products.on_sale(product).pk, self.shopper.user))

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


class PolicySearch(Endpoint):
    tag = "policies"

    @operation(
        "policies_search",
        "Search the policies",
        access=ANYONE,
        query=PolicyQuery,
        response=page_of(PassageSerializer),
        text="q",
        card="passages",
        examples=[
            "what is your return policy?",
            "how long does delivery take",
            "do you ship abroad?",
            "is there a warranty",
            "am I allowed to return it?",
            "what are the rules on exchanges",
            "what do you do with my data?",
        ],
    )
    def get(self) -> dict[str, Any]:
        """Passages of the shop's policies on returns, delivery, privacy and the like. Quote them;
        if none answers the question, say so."""
        return whole(policies.search(self.query["q"]))


class Policies(Endpoint):
    tag = "policies"

    @operation(
        "policies_list",
        "Policy pages",
        access=ANYONE,
        query=PageQuery,
        response=page_of(PolicyLinkSerializer),
        examples=["where are your terms and conditions?"],
    )
    def get(self) -> dict[str, Any]:
        """The titles and links of the shop's policy pages."""
        return paginate(self, policies.published())


class OnePolicy(Endpoint):
    tag = "policies"

    @operation(
        "policies_retrieve",
        "Read a policy",
        access=ANYONE,
        response=PolicySerializer,
        examples=["show me the whole privacy notice"],
    )
    def get(self, slug: str) -> object:
        """The whole text of a policy page."""
        return policies.find(slug)


urlpatterns = [
    path("favourites/", Favourites.as_view()),
    path("favourites/<int:product>/", Favourite.as_view()),
    path("products/<int:product>/reviews/", Reviews.as_view()),
    path("products/<int:product>/reviews/mine/", OwnReview.as_view()),
    path("products/<int:product>/questions/", Questions.as_view()),
    path("policy-passages/", PolicySearch.as_view()),
    path("policies/", Policies.as_view()),
    path("policies/<slug:slug>/", OnePolicy.as_view()),
]
