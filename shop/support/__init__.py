"""Favourites, reviews, product questions and policy pages."""
