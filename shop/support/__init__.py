"""Around the sale: favourites, reviews, product questions and policy pages."""
