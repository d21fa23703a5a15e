"""Repeated records: the like boxes that are the posts of a thread or the rows of a list."""
