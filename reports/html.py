"""Renders the templates. All text is escaped, and every script and style is written into the page."""

import base64
import gzip
import json
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from suite.instances.errors import counted
from suite.reports.short_names import short_labels
from suite.reports.styles import MARKERS
from suite.reports.tables import number

_FOLDER = Path(__file__).parent


def render(template: str, **context: object) -> str:
    """A page, or a part of one."""
    return _environment().get_template(template).render(context)


def _packed(content: object) -> str:
    """Compressed text, or data as JSON, which the page unpacks only when a reader asks for it."""
    text = content if isinstance(content, str) else json.dumps(content, **_JSON)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _asset(name: str) -> Markup:
    return Markup((_FOLDER / "assets" / name).read_text(encoding="utf-8"))


_JSON: dict[str, Any] = {"default": vars, "separators": (",", ":")}


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = _JSON
    environment.filters.update(packed=_packed, number=number, counted=counted, short_labels=short_labels)
    environment.globals.update(asset=_asset, markers=MARKERS)
    return environment
