"""Which column holds which field, whatever the header's case or usual spelling."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from modeling.errors import InputError

Fields = Mapping[str, Sequence[str]]
"""Each field that a file may have, with the other headers that it goes by."""

Columns = Mapping[str, str]
"""The headers that a user chose for some fields. An empty one: the file lacks that field."""


@lru_cache(maxsize=1024)  # finding the header tries every alias on dozens of rows
def key(header: str) -> str:
    return re.sub(r"[\s_\-]+", "", unicodedata.normalize("NFKC", header)).casefold()


def match(headers: Sequence[str], fields: Fields, columns: Columns) -> dict[str, str]:
    """
    >>> match(["Title", "LNG"], {"name": (), "lon": ("lng",)}, {"name": "title"})
    {'name': 'Title', 'lon': 'LNG'}
    """
    by_key = {key(header): header for header in reversed(headers) if key(header)}
    by_key |= {header: header for header in headers if header}
    found = {field: by_key.get(h, by_key.get(key(h))) for field, h in columns.items()}
    for field, aliases in fields.items():
        spellings = (by_key.get(key(alias)) for alias in (field, *aliases))
        found.setdefault(
            field, next((h for h in spellings if h not in (None, *found.values())), None)
        )
    return {field: header for field in fields if (header := found[field]) is not None}


def rank(cells: Sequence[str], fields: Fields, columns: Columns) -> int:
    """By how many fields they name. Of equals, `name` beats `Title`, and that beats no name."""
    found = match(cells, fields, columns)
    is_exact = key(found.get("name", "")) == key(columns.get("name") or "name")
    return 3 * len(found) + ("name" in found) + is_exact


def require(
    headers: Sequence[str], found: Mapping[str, str], required: Sequence[str], columns: Columns
) -> None:
    for field in (*(field for field, header in columns.items() if header), *required):
        if field not in found:
            listed = ", ".join(repr(header[:40]) for header in headers[:12]) or "none"
            raise InputError(
                f"The file has no column {columns.get(field) or field!r}. "
                f"Its columns are: {listed}."
            )
