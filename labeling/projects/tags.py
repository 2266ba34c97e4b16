"""Template tags and filters that every template has."""

import json
from typing import Any

import leaflet
from django import template
from django.core.serializers.json import DjangoJSONEncoder
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from labeling.projects.taxonomy import Label
from modeling.countries import country_name

register = template.Library()
register.filter("country", country_name)


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "–"


@register.filter
def chips(labels: list[Label]) -> SafeString:
    return format_html_join(
        " ",
        '<span class="chip c{}" title="{}" dir="auto">{}</span>',
        ((label["colour"], label["path"], label["name"]) for label in labels),
    )


@register.filter
def chip(label: Label) -> SafeString:
    return chips([label])


@register.filter
def json_script(value: object, id: str = "") -> SafeString:
    """As Django's, whose escaping takes 30 ms for a large tree. Only < can end a script."""
    text = json.dumps(value, cls=DjangoJSONEncoder).replace("<", "\\u003C")
    named = format_html(' id="{}"', id) if id else ""
    return format_html('<script{} type="application/json">{}</script>', named, mark_safe(text))


@register.simple_tag(takes_context=True)
def nav_link(context: dict[str, Any], name: str, title: str, key: str) -> SafeString:
    """A link in the sidebar. The key `g`, then `key`, follows it."""
    url = reverse(name, args=[context["project"].slug])
    path = context["request"].path
    current = path == url or (name != "projects:home" and path.startswith(url))
    return format_html(
        '<a href="{}" data-go="{}" aria-current="{}">{}</a>',
        url, key, "page" if current else "false", title,
    )  # fmt: skip


@register.simple_tag
def map_tiles() -> SafeString:
    """django-leaflet's tile layers, for static/map/map.js. Its own map needs an inline script."""
    return json_script(leaflet.app_settings["TILES"], "map-tiles")
