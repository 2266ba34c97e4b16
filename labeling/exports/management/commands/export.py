from argparse import ArgumentParser
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from labeling.commands import ProjectCommand
from labeling.cultures.services import Cultures
from labeling.exports.tables import EXPORTS, Wanted, export_table, functions_file
from labeling.projects.models import Project
from labeling.runs.results import require_active_run
from labeling.storage import written
from labeling.tables.writing import format_of, write_table
from modeling.countries import country_code
from modeling.errors import InputError

SEEN_THROUGH_A_RUN = ("places", "predictions", "suggestions", "queue")


def date(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


class Command(ProjectCommand):
    help = "Write a table to a file, in the format that its extension names."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("what", choices=EXPORTS)
        parser.add_argument("--culture", default="", metavar="CC")
        parser.add_argument("--limit", type=int, metavar="N")
        parser.add_argument("--since", type=date, help="for changes, such as 2027-01-31")
        parser.add_argument("--output", type=Path, required=True, metavar="FILE")

    def run(self, project: Project, *, what: str, output: Path, **options: Any) -> None:
        culture, limit = options["culture"] and country_code(options["culture"]), options["limit"]
        if limit is not None and limit < 0:
            raise InputError("The limit cannot be negative.")
        extension = format_of(output)
        if culture and what in SEEN_THROUGH_A_RUN:
            run = require_active_run(project)
            if culture not in Cultures(run).computed:
                from labeling.cultures.computing import ensure_view  # loads torch

                ensure_view(run, culture, self.progress())
        table = export_table(what, Wanted(project, culture, limit, options["since"]))
        if (what, extension) == ("functions", "json"):
            with written(output) as draft:
                draft.write_text(functions_file(project, limit), "utf-8")
        else:
            write_table(table, output, self.progress())
        self.stdout.write(f"Wrote {table.height:,} rows to {output}.")
