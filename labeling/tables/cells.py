"""What the text of one cell means."""

import ast
import json
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

import polars as pl

from labeling.tables.limits import MAX_NESTING
from modeling.errors import InputError

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = r"[=+\-@\t\r]"
_NUMBER = r"^[+\-]\d+(\.\d+)?$"
_ITEM = re.compile(r"""\s*('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|([^,]+)""")


def split_list(text: str | None) -> list[str]:
    """Joined by |, or written as JSON, Python, NumPy or DuckDB would.

    >>> split_list("bar | café||bar"), split_list("['bar' 'café']"), split_list(None)
    (['bar', 'café'], ['bar', 'café'], [])
    >>> split_list("[bar, 'Café, Tea', None]")
    ['bar', 'Café, Tea']
    """
    text = (text or "").strip()
    if text.endswith(("}", "]")) and (names := _names_of_objects(text)) is not None:
        text = "|".join(names)
    elif text.startswith("[") and text.endswith("]") and "|" not in text:
        items = []
        for quoted, bare in _ITEM.findall(text[1:-1]):
            with suppress(ValueError, SyntaxError):
                quoted = quoted and (json.loads if quoted[0] == '"' else ast.literal_eval)(quoted)
            if bare.strip() not in ("None", "null", "NULL"):
                items.append(as_text(quoted or bare) or "")
        text = "|".join(items)
    return list(dict.fromkeys(filter(None, (" ".join(one.split()) for one in text.split("|")))))


def _names_of_objects(text: str) -> list[str] | None:
    """Web APIs give each category as an object. None for any other text."""
    if not re.match(r"\[?\s*\{", text):
        return None
    for parse in (json.loads, ast.literal_eval):
        try:
            value = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        names = []
        for one in value if isinstance(value, list) else [value]:
            name = one.get("name", one.get("title", one)) if isinstance(one, dict) else one
            if isinstance(name, dict):
                raise InputError(f"An object in {text[:60]!r} has no name or title as text.")
            names.append(as_text(name) or "")
        return names
    return None


def as_text(value: Any) -> str | None:
    """
    >>> [as_text(one) for one in (1.0, True, ["a", None, 2], {"a": [1]}, float("nan"))]
    ['1', 'true', 'a|2', '{"a":[1]}', None]
    """
    if value is None:
        return None
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which is no character.
        return value if value.isascii() else value.encode("utf-8", "replace").decode()
    if isinstance(value, float | Decimal):
        return None if value != value else repr(float(value)).removesuffix(".0")
    if isinstance(value, list) and not any(isinstance(one, dict | list) for one in value):
        return "|".join(filter(None, map(as_text, value)))
    if isinstance(value, dict | list | bool):
        try:
            return as_text(_encode(value))
        except RecursionError:
            raise InputError(f"The file is nested more than {MAX_NESTING} levels deep.") from None
    return value.hex() if isinstance(value, bytes) else str(value)


def _plain(value: Any) -> Any:
    return float(value) if isinstance(value, Decimal) else as_text(value)


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_plain).encode


def tidy(text: pl.Expr) -> pl.Expr:
    """Null when blank."""
    return text.str.replace_all("\0", "", literal=True).str.strip_chars().replace("", None)


def needs_defusing(texts: pl.Series) -> bool:
    return texts.str.contains(f"^'*{_FORMULA}").any()


def defuse(text: pl.Expr) -> pl.Expr:
    """Keeps text from running as a formula. `restore` undoes exactly this."""
    defused = text.str.replace(f"^('*{_FORMULA})", "'$1")
    return pl.when(text.str.contains(_NUMBER)).then(text).otherwise(defused)


def restore(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^'('*{_FORMULA})", "$1")
