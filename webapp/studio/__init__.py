"""A user's own images and videos, converted by a model or recorded live."""
