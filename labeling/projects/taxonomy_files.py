"""A file of categories: paths, names with parents, or Foursquare's or Overture's own table."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labeling.projects.taxonomy import MAX_DEPTH, path_problem, split_path
from labeling.tables.cells import split_list
from labeling.tables.headers import key
from labeling.tables.reading import ROW, Table, read_table
from modeling.countries import country_code
from modeling.errors import InputError

MAX_ROWS = 100_000
LEVELS = {f"level {number}": (f"l{number}",) for number in range(MAX_DEPTH + 1)}
FIELDS = {
    "hierarchy": ("overture taxonomy", "new primary hierarchy", "primary hierarchy", "taxonomy"),
    "category": ("category label", "path", "categories", "name", "category name", "label"),
    "subcategory": (),
    "subsubcategory": (),
    "parent": ("parent id", "parent category"),
    "id": ("category id", "code"),
    "countries": (),
    **LEVELS,
}

Row = dict[str, Any]


@dataclass(frozen=True)
class NewCategory:
    path: str
    countries: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)


def read_taxonomy(path: Path, encoding: str | None = None) -> list[NewCategory]:
    table = read_table(path, FIELDS, required=[], encoding=encoding)
    table.refuse_problems()
    if not table.headers.keys() & {"hierarchy", "category", *LEVELS}:
        raise InputError(
            "The file has no column 'category', with paths such as Food > Asian > Ramen."
        )
    if not 0 < table.rows.height <= MAX_ROWS:
        raise InputError(f"A taxonomy file needs from 1 to {MAX_ROWS:,} rows.")
    _refuse_nested(table)
    rows = table.rows.to_dicts()
    by_name: dict[str, list[Row]] = {}
    for row in rows if "parent" in table.headers else ():
        for name in {row.get("category"), row.get("id")} - {None}:
            by_name.setdefault(str(name), []).append(row)
    languages = {h: h[5:].strip().lower() for h in table.others if h.lower().startswith("name:")}
    found = []
    for row in rows:
        try:
            names = _names(row, by_name)
            # Overture's table also lists what a release removed, with no place in the tree.
            if not names and "hierarchy" in row:
                continue
            if names == ["```"]:  # the end of a table that was copied from Markdown
                continue
            if row.get("subcategory") and "category" in row and not row["category"]:
                raise InputError("it has a subcategory, but no category.")
            text = " > ".join(names)
            if problem := path_problem(text) if names else "it has no category":
                raise InputError(f"{problem}.")
            countries = [country_code(one) for one in split_list(row.get("countries"))]
        except InputError as error:
            raise InputError(f"Row {row[ROW]}: {error}") from None
        local = {language: row[header] for header, language in languages.items() if row[header]}
        found.append(NewCategory(text, countries, local))
    if not found:
        raise InputError("The taxonomy file lists no categories.")
    return found


def _refuse_nested(table: Table) -> None:
    """Else only the top of the tree would be read."""
    if table.headers.keys() & {"hierarchy", "parent", *LEVELS}:
        return
    for column, header in (table.headers | {other: other for other in table.others}).items():
        cells = table.rows[column].drop_nulls()
        if key(header) in ("children", "subcategories"):
            is_nested = not cells.str.contains(r"^\d+$").all()  # numbers only count them
        else:
            holds = key(header) in ("categories", "category", "subcategory", "items", "nodes")
            is_nested = holds and cells.str.contains(r"^\[?\s*\{").any()
        if is_nested:
            raise InputError(
                f"The file nests categories under {header!r}. Give each category a row of its "
                "own, with a path such as Food > Asian > Ramen, or with a name and a parent."
            )


def _names(row: Row, by_name: dict[str, list[Row]]) -> list[str]:
    """From the top of the tree down."""
    if "hierarchy" in row:
        return [name for part in split_list(row["hierarchy"]) for name in split_path(part)]
    names = split_path(row.get("category") or "")
    for column in ("subcategory", "subsubcategory"):
        names += split_path(row.get(column) or "")
    if len(names) > 1:
        return names
    if levels := [name for level in LEVELS for name in split_path(row.get(level) or "")]:
        return levels if names in ([], levels[-1:]) else levels + names
    while names and row.get("parent"):
        parents = [one for one in by_name.get(row["parent"], ()) if one is not row]
        if len(names) > MAX_DEPTH:
            raise InputError(f"its parents form a circle, or more than {MAX_DEPTH} levels.")
        if len(parents) > 1:
            raise InputError(f"several rows are named {row['parent']!r}. Write its whole path.")
        if not parents and "id" in row and row["parent"].isdecimal():
            raise InputError(f"no row has the id {row['parent']!r} of its parent.")
        row = parents[0] if parents else {"category": row["parent"]}
        names = split_path(row["category"] or "") + names
    return names
