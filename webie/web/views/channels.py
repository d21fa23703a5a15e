"""Where alerts and briefs are sent, and when. An address or a secret is taken in, and never given out."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Body, Request
from fastapi.responses import HTMLResponse

from webie.opinion.alerts import recent_alerts, try_channel
from webie.opinion.alerts.channels import Channel, Kind, add_channel, kind_of, list_channels, remove_channel
from webie.opinion.report.periods import Period
from webie.opinion.report.schedule import Schedule, list_schedules, remove_schedule, save_schedule
from webie.web.params import CurrentStore, Text
from webie.web.rendering import language_of, render

pages, api = APIRouter(), APIRouter(prefix="/channels")
_TLS_PORT = "465"


@dataclass(frozen=True)
class ChannelForm:
    """With `recipients` it is mail, and `address` may be just the server's name."""

    name: Text
    address: Text
    secret: Text = ""
    user: Text = ""
    recipients: tuple[Text, ...] = ()

    @property
    def url(self) -> str:
        address = self.address.strip()
        if "://" in address or not self.recipients:
            return address
        scheme = "smtps" if address.partition(":")[2] in ("", _TLS_PORT) else "smtp"
        login = f"{quote(self.user.strip(), safe='')}@" if self.user.strip() else ""
        return f"{scheme}://{login}{address}"


@dataclass(frozen=True)
class ChannelState:
    """A channel, without its credentials."""

    name: str
    kind: Kind
    problem: str | None  # why its latest alert was not delivered


@dataclass(frozen=True)
class ScheduleForm:
    """No channels or no topics means all."""

    name: Text
    period: Period = "day"
    at: Text = "08:00"
    channels: tuple[Text, ...] = ()
    topics: tuple[Text, ...] = ()


@api.get("")
def channels(store: CurrentStore) -> list[ChannelState]:
    latest = {name: alert.problems.get(name) for alert in reversed(recent_alerts(store)) for name in alert.deliveries}
    return [
        ChannelState(each.name, each.kind, each.key_problem or latest.get(each.name)) for each in list_channels(store)
    ]


@api.post("", status_code=201)
def add(request: Request, store: CurrentStore, form: ChannelForm) -> None:
    """Add a chat robot, a webhook or mail. Its kind is told from its address."""
    url, secret = form.url, form.secret.strip()
    add_channel(store, Channel(form.name, kind_of(url), url, secret, form.recipients, language=language_of(request)))


@api.delete("", status_code=204)
def remove(store: CurrentStore, name: str) -> None:
    remove_channel(store, name)


@api.post("/test", status_code=204)
def test(store: CurrentStore, name: Annotated[Text, Body(embed=True)]) -> None:
    """Send a test message. If it does not get through, the error says why."""
    try_channel(store, name)


@api.get("/schedules")
def schedules(store: CurrentStore) -> list[Schedule]:
    return list_schedules(store)


@api.put("/schedules", status_code=204)
def schedule(store: CurrentStore, form: ScheduleForm) -> None:
    """Have a brief sent regularly, or change the schedule of this name."""
    save_schedule(store, Schedule(**vars(form)))


@api.delete("/schedules", status_code=204)
def unschedule(store: CurrentStore, name: str) -> None:
    remove_schedule(store, name)


@pages.get("/channels")
def channels_page(request: Request, store: CurrentStore) -> HTMLResponse:
    return render(request, "channels", channels=channels(store), schedules=schedules(store))
