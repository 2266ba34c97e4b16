"""Countries as ISO 3166-1 alpha-2 codes, from what people write and from coordinates."""

import gettext
import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pycountry
from babel.languages import get_official_languages

from modeling.errors import InputError
from modeling.text import fold

# ISO has assigned Kosovo no code, and XK is the one in common use.
KOSOVO = {"alpha_2": "XK", "alpha_3": "XKX", "name": "Kosovo"}
SHORT_NAMES = {
    "BN": "Brunei",
    "CD": "DR Congo",
    "FK": "Falkland Islands",
    "FM": "Micronesia",
    "PS": "Palestine",
    "RU": "Russia",
    "VA": "Vatican City",
    "VG": "British Virgin Islands",
    "VI": "US Virgin Islands",
}
ALIASES = {
    "AE": ["UAE"],
    "CD": ["DRC", "Democratic Republic of the Congo", "Congo-Kinshasa"],
    "CG": ["Congo-Brazzaville"],
    "CI": ["Ivory Coast"],
    "CV": ["Cape Verde"],
    "GB": ["UK", "Great Britain", "England", "Scotland", "Wales", "Northern Ireland"],
    "GR": ["EL"],
    "KR": ["Korea", "Republic of Korea"],
    "MK": ["Macedonia"],
    "MM": ["Burma"],
    "MO": ["Macau"],
    "NL": ["Holland"],
    "RU": ["Россия"],
    "SZ": ["Swaziland"],
    "TL": ["East Timor"],
    "TR": ["Turkey"],
    "XK": ["XKK"],
}
# The borders follow who controls an area. These are the codes that ISO 3166-2 lists them under.
ISO_AREAS = {"Crimea": "UA", "Northern Cyprus": "CY"}


@cache
def all_countries() -> dict[str, str]:
    """Each code with the country's everyday English name, in the order of the names."""
    names = {c["alpha_2"]: c.get("common_name", c["name"]) for c in _records()} | SHORT_NAMES
    return dict(sorted(names.items(), key=lambda item: item[1]))


def country_name(code: str) -> str:
    return all_countries().get(code, code)


def languages_of(code: str) -> list[str]:
    """Its official languages, the most spoken first.

    >>> languages_of("CA"), languages_of("TW")[0]
    (['en', 'fr'], 'zh')
    """
    return [tag.partition("_")[0] for tag in get_official_languages(code, de_facto=True)]


def country_codes(values: pl.Series) -> pl.Series:
    """Codes of two or three letters and names in any language, as alpha-2. Null when unknown.

    >>> country_codes(pl.Series(["vnm", "NA", "U.K.", "Deutschland", "Atlantis"])).to_list()
    ['VN', 'NA', 'GB', 'DE', None]
    """
    values = values.cast(pl.String)
    written = values.drop_nulls().unique()
    codes = [_usual().get(key) or _translated().get(key) for key in _keys(written)]
    return values.replace_strict(written, pl.Series(codes, dtype=pl.String), default=None)


@lru_cache(maxsize=1024)
def country_code(value: str) -> str:
    code: str | None = country_codes(pl.Series([value])).item()
    if code is None:
        raise InputError(f"“{value}” is not a country. Use a code such as JP, or a name.")
    return code


def countries_at(lat: pl.Series, lon: pl.Series) -> pl.Series:
    """The country at each point, coastal waters included. Null on the open sea."""
    import shapely

    x, y = lon.cast(pl.Float64).to_numpy(), lat.cast(pl.Float64).to_numpy()
    codes, shapes = zip(*_borders(), strict=True)
    found = np.full(len(x), len(codes))
    # In order of longitude, the points that a country could hold are one slice.
    order = np.argsort(x)
    sorted_x = x[order]
    for number, shape in enumerate(shapes):
        west, south, east, north = shape.bounds
        near = order[np.searchsorted(sorted_x, west) : np.searchsorted(sorted_x, east, "right")]
        near = near[(y[near] >= south) & (y[near] <= north)]
        found[near[shapely.intersects_xy(shape, x[near], y[near])]] = number
    return pl.Series("country", [*codes, None], pl.String).gather(found)


def _records() -> list[dict[str, str]]:
    return [*map(dict, pycountry.countries), KOSOVO]


def _names(record: dict[str, str]) -> list[str]:
    return [text for field, text in record.items() if field.endswith("name")]


def _keys(written: pl.Series) -> pl.Series:
    # The slash stays, so that a spreadsheet's "N/A" is not Namibia.
    return (
        fold(written)
        .str.replace(r"^the ", "")
        .str.replace(r"^st\b", "saint")
        .str.replace("&", "and")
        .str.replace_all(r"[^\w/]", "")
    )


def _index(spellings: Iterator[tuple[str, str]]) -> dict[str, str]:
    written, codes = zip(*spellings, strict=True)
    meanings = defaultdict(set)
    for key, code in zip(_keys(pl.Series(written)), codes, strict=True):
        meanings[key].add(code)
    return {key: meant.pop() for key, meant in meanings.items() if len(meant) == 1}


@cache
def _usual() -> dict[str, str]:
    return _index((text, record["alpha_2"]) for record in _records() for text in _spellings(record))


def _spellings(record: dict[str, str]) -> list[str]:
    code = record["alpha_2"]
    return [code, record["alpha_3"], country_name(code), *_names(record), *ALIASES.get(code, [])]


@cache
def _translated() -> dict[str, str]:
    catalogues = [
        gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [path.parents[1].name])
        for path in Path(pycountry.LOCALES_DIR).glob("*/LC_MESSAGES/iso3166-1.mo")
    ]
    return _index(
        (catalogue.gettext(name), record["alpha_2"])
        for record in _records()
        for name in _names(record)
        for catalogue in catalogues
    )


@cache
def _borders() -> list[tuple[str, Any]]:
    import shapely

    borders = []
    for area in json.loads(files("modeling").joinpath("data/borders.json").read_bytes())[
        "features"
    ]:
        about = area["properties"]
        # Narrowest first: Réunion is RE, and Bonaire is BQ, before they are FR and NL.
        claims = [
            ISO_AREAS.get(about["nameEn"]),
            about.get("iso1A2"),
            *about.get("groups", []),
            about.get("country"),
        ]
        code = next((code for code in claims if code in all_countries()), None)
        if code and area["geometry"]:
            shape = shapely.geometry.shape(area["geometry"])
            shapely.prepare(shape)
            borders.append((code, shape))
    return borders
