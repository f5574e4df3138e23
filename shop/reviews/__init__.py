"""What customers add to a product: reviews, questions and favourites."""
