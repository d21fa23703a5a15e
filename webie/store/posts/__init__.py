"""Storing posts: their identity, dedup, merging and writing."""
