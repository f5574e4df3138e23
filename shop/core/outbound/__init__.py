"""Requests to a link that is not trusted, such as a picture's or an assistant's."""
