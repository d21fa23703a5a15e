"""A sample that outlasts a visit, for sites too slow to be sampled in one."""

import hashlib
import json
import logging
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from scrapy.http import HtmlResponse, Response

from webie import config
from webie.crawl.requests import content_type_of, spooled
from webie.learn.spool import Spooled

logger = logging.getLogger(__name__)
Answers = dict[str, Spooled[Response] | None]  # by the URL asked for; None for a page that is not there


def _path(start_url: str) -> Path:
    name = hashlib.sha256(start_url.encode()).hexdigest()[:16]
    return config.learning_home() / "url_templates" / "learned" / f".sample-{name}.zip"


def load_sample(start_url: str) -> Answers:
    try:
        with ZipFile(_path(start_url)) as file:
            answers: Answers = {}
            for at, (asked, url, kind) in enumerate(json.loads(file.read("index.json"))):
                headers, body = {"Content-Type": kind or ""}, file.read(str(at))
                answers[asked] = spooled(HtmlResponse(url, headers=headers, body=body)) if url else None
            return answers
    except (OSError, BadZipFile, KeyError):  # none, or one that was cut short
        return {}


def save_sample(start_url: str, answers: Answers) -> None:
    path, index = _path(start_url), []
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with ZipFile(path, "w", ZIP_DEFLATED) as file:
            for at, (asked, answer) in enumerate(answers.items()):
                response = answer.get() if answer else None
                index.append((asked, response and response.url, response and content_type_of(response)))
                file.writestr(str(at), response.body if response else b"")
            file.writestr("index.json", json.dumps(index))
    except OSError as error:
        logger.warning("The sample could not be saved, so the next run will begin it again: %s", error)


def delete_sample(start_url: str) -> None:
    if (path := _path(start_url)).exists():
        path.unlink()
