"""Write the tables of docs/sites.md from the shipped templates. With --check, fail if they are out of date."""

import re
import sys
from pathlib import Path

from webie.crawl.live_check import is_live
from webie.templates import Library, UrlTemplate
from webie.templates.library import build_library, template_files

PAGE = Path(__file__).resolve().parents[1] / "docs" / "sites.md"
GENERATED = re.compile(r"(?<=<!-- scripts/site_table.py writes from here -->\n).*(?=<!-- to here -->)", re.DOTALL)


def endpoints(library: Library, template: UrlTemplate) -> str:
    layouts = [layout for rule in template.rules for layout in library.layouts(rule.module or "")]
    roles = {follow.role for layout in layouts for follow in layout.parts.follows}
    return ", ".join(name for role, name in (("list", "lists"), ("content", "comments")) if role in roles)


def row(library: Library, template: UrlTemplate) -> str:
    """Of what a template was checked against, the table has room for the first clause."""
    name = f"`{template.name}` {template.title}{'†' if template.starts else ''}"
    return f"| {name} | {endpoints(library, template)} | {template.checked.partition(';')[0]} |"


def tables() -> str:
    library = build_library(tuple(file for file in template_files() if file.origin == "shipped"))
    gone = [template for template in library.url_templates if not is_live(template)]
    live = [template for template in library.url_templates if template not in gone]
    lines = ["", "| Site | Endpoints | Checked against |", "|---|---|---|"]
    lines += [row(library, template) for template in live if not template.is_engine]
    lines += ["", "| Engine | Checked against |", "|---|---|"]
    lines += [f"| `{t.name}` {t.title} | {t.checked.partition(';')[0]} |" for t in live if t.is_engine]
    lines += ["", "For saved pages only, since these sites have closed, may have, or demand a login:"]
    lines += [", ".join(f"`{template.name}` {template.title}" for template in gone) + "."]
    return "\n".join(lines) + "\n\n"


def main() -> None:
    written = PAGE.read_text(encoding="utf-8")
    current = GENERATED.sub(lambda _: tables(), written)
    if "--check" not in sys.argv:
        PAGE.write_text(current, encoding="utf-8")
    elif current != written:
        sys.exit("docs/sites.md is out of date. Run: python scripts/site_table.py")


if __name__ == "__main__":
    main()
