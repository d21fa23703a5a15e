"""Wrapper induction: learning parse templates and URL rules from the pages of a site."""
