"""Bytes to tree and tree to text. The only part that imports the HTML parser."""

from webie.page.dynamic import parse_html
from webie.page.links import Resolver, declared_url, hrefs
from webie.page.render import content_of, image_url, is_hidden, text_of
from webie.page.tree import Element, Html, Node, Text, XPath
from webie.page.zone import stated_zone
from webie.text.normalize import clean_text
from webie.text.urls import bare_host

__all__ = [
    "Element",
    "Html",
    "Node",
    "Resolver",
    "Text",
    "XPath",
    "bare_host",
    "clean_text",
    "content_of",
    "declared_url",
    "hrefs",
    "image_url",
    "is_hidden",
    "parse_html",
    "stated_zone",
    "text_of",
]
