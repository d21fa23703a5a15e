"""Copies of one text on one site or several, each linked to the earliest."""
