"""What the Cultures page shows, for the API and for `report SLUG cultures`."""

from typing import Any

from django.contrib.auth.models import User

from labeling.cultures.comparing import table
from labeling.cultures.equivalences import list_equivalences
from labeling.cultures.schemas import CulturesReport
from labeling.cultures.services import Cultures
from labeling.projects.models import Project
from labeling.runs.results import require_active_run
from modeling.culture.settings import METHODS, MIN_LABELLED

SHOWN = 40


def cultures_report(project: Project, reader: User | None = None) -> dict[str, Any]:
    cultures = Cultures(require_active_run(project), reader)
    report = {
        "run": cultures.run.number,
        "method": cultures.evidence.method,
        "cultures": cultures.all(),
        "table": [],
        "equivalences": list_equivalences(cultures),
    }
    # Past the serializer, which would take 100 ms for 2,500 categories in fifty cultures.
    rows = [
        {"category": row.category, "original": row.original, "cultures": row.cultures}
        for row in table(cultures)
    ]
    return dict(CulturesReport(report).data) | {"table": rows}


def cultures_text(report: dict[str, Any]) -> str:
    lines = [f"Run {report['run']}. Method: {METHODS[report['method']].lower()}."]
    lines += [
        f"{one['name']} has too little data to offer anything ({one['labelled']} labelled)."
        for one in report["cultures"]
        if not one["ready"]
    ]
    codes = [one["code"] for one in report["cultures"] if one["ready"]]
    if not codes:
        return "\n".join([*lines, f"No cultures: a country needs {MIN_LABELLED} labelled places."])

    def line(original: object, counts: list[object], category: str) -> str:
        # The name goes last, since its width on screen depends on its script.
        return "".join(f"{cell:>8}" for cell in (original, *counts)) + f"  {category}"

    lines += ["", line("Original", codes, "Category")]
    lines += [
        line(row["original"], [row["cultures"][code] for code in codes], row["category"]["path"])
        for row in report["table"][:SHOWN]
    ]
    lines += _rest(report["table"], "categories")
    lines += ["", "Equivalences" if report["equivalences"] else "No equivalences."]
    for one in report["equivalences"][:SHOWN]:
        pair = f"{one['others_say']['name']} → {one['culture_says']['name']}"
        total = sum(one["suggestions"].values())
        lines += [
            f"{one['culture']}  {pair} ({one['kind']}, {one['status']}, suggestions: {total:,})",
            f"    {one['evidence']}",
        ]
        if one["examples"]:
            lines.append(f"    Such as: {'; '.join(one['examples'])}")
    return "\n".join(lines + _rest(report["equivalences"], "equivalences"))


def _rest(rows: list[Any], noun: str) -> list[str]:
    return [f"{len(rows):,} {noun} in all: --json lists them."] if len(rows) > SHOWN else []
