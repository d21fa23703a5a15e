"""Writing a draft into the user's folder, without losing what was there."""

import shutil
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from threading import Lock

from webie import config
from webie.errors import InputError, TemplateError
from webie.extraction import explain
from webie.sheets import write_text
from webie.templates import load_library
from webie.templates.source import read_xml_text
from webie.web.editor.drafts import CREDENTIALS, Draft, digest, for_this_site, shared_layouts, site_of, tree_of, xml_of
from webie.web.editor.pages import OpenPage
from webie.web.editor.trials import checked

_SAVING = Lock()
_LONGEST_NAME = 80
_FOLDERS = ("parse_templates", "url_templates")


@dataclass(frozen=True)
class Version:
    """An earlier text of a parse template."""

    saved_at: datetime
    parse_xml: str


@dataclass(frozen=True)
class Saved:
    """What a save wrote, and whether crawls now use it."""

    draft: Draft  # to go on editing
    paths: list[str]
    in_force: bool  # a crawl now reads this page with the saved layout
    explanation: str


def save(page: OpenPage, draft: Draft) -> Saved:
    url_template = checked(draft).url_template
    if len(draft.name) > _LONGEST_NAME:
        raise InputError(f"The name is longer than {_LONGEST_NAME} characters. Choose a shorter one.")
    # These can send the server's files and environment to a site, which is not for a visitor to decide.
    if url_template and any(url_template.tag.children(*CREDENTIALS)):
        raise InputError("The editor saves no <header>, <cookie> or <proxy>. Add those to the file itself.")
    if shared_layouts(draft := for_this_site(page, draft)):
        raise InputError(
            "With no address, this layout would apply to every site of its engine. "
            'Type the address that the file came from and choose it again, or add host="…" to <template>.'
        )
    with _SAVING:
        try:
            texts = _write_draft(draft)
        except OSError as error:
            raise InputError(f"{error.filename} cannot be written: {error.strerror}. Check WEBIE_HOME.") from None
    explained = explain(page.html.source, page.html.url)
    site, reader = site_of(page), Path(explained.layout.rpartition(":")[0]).resolve()
    in_force = bool(site and site.route(page.html.url or "")) and reader in map(Path.resolve, texts)
    draft = replace(draft, replaces=tuple(digest(read_xml_text(path)) for path in texts))
    return Saved(draft, list(map(str, texts)), in_force, str(explained))


def saved_versions(name: str) -> list[Version]:
    """The earlier texts of a parse template, the newest first."""
    files = [file for file in (config.home() / "parse_templates").glob("*.bak") if file.name.startswith(f"{name}.xml.")]
    versions = [Version(datetime.fromtimestamp(file.stat().st_mtime, UTC), read_xml_text(file)) for file in files]
    return sorted(versions, key=lambda version: version.saved_at, reverse=True)


def _write_draft(draft: Draft) -> dict[Path, str]:
    """A parse template that is saved under a new name replaces its old file, which would otherwise outrank it."""
    parse_file, url_file = (config.home() / folder / f"{draft.name}.xml" for folder in _FOLDERS)
    texts = {parse_file: xml_of(tree_of(draft.parse_xml))}
    if draft.url_xml.strip():
        texts[_source_of(draft, url_file) or url_file] = xml_of(tree_of(draft.url_xml.strip()))
    renamed = _source_of(draft, parse_file)
    before = {path: read_xml_text(path) for path in (*texts, renamed) if path and path.exists()}
    for path, text in before.items():
        if digest(text) not in draft.replaces:
            raise InputError(f"{path} exists, and is not what this draft was made from. Save under another name.")
    changed = [path for path in {*texts, *before} if before.get(path, "").strip() != texts.get(path, "").strip()]
    backups = {path: _back_up(path) for path in changed if path in before}
    try:
        for path in changed:
            if path in texts:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_text(path, [texts[path]])
            else:
                path.unlink()
        load_library()
    except (TemplateError, OSError):  # the folder no longer loads, as with a rule that names no module
        for path in changed:
            if path in backups:
                backups[path].replace(path)
            else:
                path.unlink(missing_ok=True)
        raise
    return texts


def _source_of(draft: Draft, target: Path) -> Path | None:
    """The file beside `target` that the draft was made from."""
    files = sorted(target.parent.glob("*.xml"), key=lambda file: file != target)
    return next((file for file in files if digest(read_xml_text(file)) in draft.replaces), None)


def _back_up(path: Path) -> Path:
    """The last version is NAME.xml.bak, and those before it are numbered."""
    backup = Path(f"{path}.bak")
    if backup.exists():
        backup.rename(next(free for number in count(1) if not (free := Path(f"{path}.{number}.bak")).exists()))
    shutil.copy2(path, backup)
    return backup
