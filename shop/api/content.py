"""The shop's policies, and its other pages."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import PageQuery, paginate, whole
from shop.content import policies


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
    url = serializers.CharField()


class PolicySerializer(PolicyLinkSerializer):
    body = serializers.CharField()


class PolicySearch(Endpoint):
    tag = "policies"

    @operation(
        "policies_search",
        "Search the policies",
        access=ANYONE,
        query=PolicyQuery,
        response=PassageSerializer(many=True),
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
        """Passages of the shop's policies and pages: returns, delivery, privacy, about us. Quote
        them; if none answers the question, say so."""
        return whole(policies.search(self.query["q"]))


class Policies(Endpoint):
    @operation(
        "policies_list",
        "Policy pages",
        access=ANYONE,
        query=PageQuery,
        response=PolicyLinkSerializer(many=True),
        examples=["where are your terms and conditions?"],
    )
    def get(self) -> dict[str, Any]:
        """The titles and links of the shop's policies and pages."""
        return paginate(self, policies.texts())


class OnePolicy(Endpoint):
    @operation(
        "policies_retrieve",
        "Read a policy",
        access=ANYONE,
        response=PolicySerializer,
        examples=["show me the whole privacy notice"],
    )
    def get(self, slug: str) -> object:
        """The whole text of a policy or page."""
        return policies.text(slug)


urlpatterns = [
    path("policy-passages/", PolicySearch.as_view()),
    path("policies/", Policies.as_view()),
    path("policies/<str:slug>/", OnePolicy.as_view()),
]
