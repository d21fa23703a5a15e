"""The labels of sites that have no template of their own and share a host."""

import re
from collections.abc import Mapping

from sqlalchemy import Connection, or_, select

from webie.store.schema import sources
from webie.text.urls import host_and_folder


def host_label(label: str) -> str:
    """A site's label without the port or folder that sets it apart."""
    return re.split("[:/]", label)[0]


def free_label(connection: Connection, about: Mapping[str, str], place: str) -> str:
    """The first site of a host is called after the host, and a later one after its `place`, as in example.com/blog."""
    label = about["site"]
    longer = (sources.c.site.startswith(label + mark, autoescape=True) for mark in ":/")
    query = select(sources).where(or_(sources.c.site == label, *longer)).order_by(sources.c.id)
    others = connection.execute(query).all()
    for other in others:
        is_same_install = other.template == about["template"] and other.base == about["base"]
        its_place = max(host_and_folder(other.base), host_and_folder(other.start_url), key=len)
        overlaps = place.startswith(its_place) or its_place.startswith(place)
        if is_same_install or overlaps or other.start_url == about["start_url"]:
            return str(other.site)
    return place.rstrip("/")[:255] if others else label
