"""Filters and tags that pages and cards share. They take a row's value or the API's JSON for it."""

from django import template

register = template.Library()
