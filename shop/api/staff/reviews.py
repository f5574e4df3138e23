"""Looking after reviews and product questions."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.staff import records
from shop.core.serializers import Id
from shop.reviews import questions
from shop.reviews import services as reviews
from shop.reviews.models import Question, Review

TAG = "staff support"


class AboutProductSerializer(serializers.Serializer):
    id = Id()
    product = Id(source="product_id")
    product_name = serializers.CharField(source="product")
    customer = Id(source="user_id")
    text = serializers.CharField()
    is_hidden = serializers.BooleanField()
    created = serializers.DateTimeField()


class StaffReviewSerializer(AboutProductSerializer):
    customer = Id(source="user_id", allow_null=True)
    rating = serializers.IntegerField()


class StaffQuestionSerializer(AboutProductSerializer):
    answer = serializers.CharField()


class StaffReviewQuery(PageQuery):
    product = Id(required=False)
    max_rating = serializers.IntegerField(min_value=1, max_value=5, default=5)


class StaffQuestionQuery(PageQuery):
    product = Id(required=False)
    unanswered = serializers.BooleanField(default=False)


class HideSerializer(serializers.Serializer):
    is_hidden = serializers.BooleanField(default=True, help_text="False shows it again.")


class QuestionAnswerSerializer(serializers.Serializer):
    answer = serializers.CharField(max_length=2000)


class Reviews(Endpoint):
    tag = TAG

    @operation(
        "staff_reviews_list",
        "All reviews",
        access="reviews.view_review",
        query=StaffReviewQuery,
        response=StaffReviewSerializer(many=True),
        examples=["any bad reviews lately?", "show the ratings of this product"],
    )
    def get(self) -> dict[str, Any]:
        """Reviews of all products, hidden ones too, newest first."""
        rows = Review.objects.filter(rating__lte=self.query["max_rating"])
        if product := self.query.get("product"):
            rows = rows.filter(product=product)
        return paginate(self, rows.select_related("product"))


class HideReview(Endpoint):
    tag = TAG

    @operation(
        "staff_reviews_hide",
        "Hide review",
        access="reviews.change_review",
        body=HideSerializer,
        response=StaffReviewSerializer,
        choices={"id": "staff_reviews_list"},
        examples=[
            "that review is spam",
            "take an offensive comment off the site",
            "unhide the review",
        ],
    )
    def post(self, id: int) -> Review:
        """Hide a review from the public and from the product's rating."""
        self.write(lambda: records.store(records.locked(Review, id), self.data))
        return reviews.find(id)


class Questions(Endpoint):
    tag = TAG

    @operation(
        "staff_questions_list",
        "Customers' questions",
        access="reviews.view_question",
        query=StaffQuestionQuery,
        response=StaffQuestionSerializer(many=True),
        examples=[
            "which questions are waiting for an answer?",
            "what have customers asked about our products?",
        ],
    )
    def get(self) -> dict[str, Any]:
        """Questions about all products, newest first."""
        rows = questions.unanswered() if self.query["unanswered"] else Question.objects.all()
        if product := self.query.get("product"):
            rows = rows.filter(product=product)
        return paginate(self, rows.select_related("product"))


class Answer(Endpoint):
    tag = TAG

    @operation(
        "staff_questions_answer",
        "Answer question",
        access="reviews.change_question",
        body=QuestionAnswerSerializer,
        response=StaffQuestionSerializer,
        approve="Send the answer",
        choices={"id": "staff_questions_list"},
        examples=[
            "reply that it is machine washable",
            "answer the shopper who asked about sizing",
            "write back to their question and say no",
        ],
    )
    def post(self, id: int) -> Question:
        """Email the asker an answer, and publish it with the question unless that is hidden."""
        self.write(lambda: questions.answer(id, self.data["answer"], self.user))
        return questions.find(id)


class HideQuestion(Endpoint):
    tag = TAG

    @operation(
        "staff_questions_hide",
        "Hide question",
        access="reviews.change_question",
        body=HideSerializer,
        response=StaffQuestionSerializer,
        choices={"id": "staff_questions_list"},
        examples=["keep that question private", "that question is spam"],
    )
    def post(self, id: int) -> Question:
        """Keep a question and its answer from everyone but the asker."""
        self.write(lambda: records.store(records.locked(Question, id), self.data))
        return questions.find(id)


urlpatterns = [
    path("reviews/", Reviews.as_view()),
    path("reviews/<int:id>/hide/", HideReview.as_view()),
    path("questions/", Questions.as_view()),
    path("questions/<int:id>/answer/", Answer.as_view()),
    path("questions/<int:id>/hide/", HideQuestion.as_view()),
]
