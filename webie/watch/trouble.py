"""Sending sites' trouble to alert channels."""

from collections.abc import Sequence
from datetime import timedelta

from webie.opinion.alerts import queue_message
from webie.opinion.alerts.wording import inert
from webie.store import Store
from webie.store.crawl.health import start_health
from webie.store.schema import utc_now

_PATIENCE = timedelta(minutes=10)  # shorter trouble wakes nobody


def queue_trouble(store: Store, channels: Sequence[str]) -> None:
    """One message for each spell of trouble of each start address."""
    for start in start_health(store):
        if start.in_trouble and start.since and utc_now() - start.since >= _PATIENCE:
            name = inert(start.watched.name if start.watched else start.site)
            cause = start.cause or start.warnings[0].code
            subject = {"zh": f"站点异常：{name}（{cause}）", "en": f"Site in trouble: {name} ({cause})"}
            data = {"site": start.site, "start_url": start.start_url, "state": start.state, "cause": cause}
            key = f"trouble {start.start_url} {start.since} {start.state}"
            queue_message(store, key, subject, [inert(start.detail or "")], channels, data)
