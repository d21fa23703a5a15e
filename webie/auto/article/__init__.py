"""Reading a news or blog page with no template."""

from webie.auto.article.reader import Article, find_article, finish_article, read_article
from webie.auto.article.trim import trim_text
from webie.auto.fields.author.bylines import Credits, credits_in, read_byline

__all__ = [
    "Article",
    "Credits",
    "credits_in",
    "find_article",
    "finish_article",
    "read_article",
    "read_byline",
    "trim_text",
]
