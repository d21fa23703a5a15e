"""The author field: names in a text, bylines, and the choice among them for an article or for posts."""
