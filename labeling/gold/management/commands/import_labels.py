from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from labeling.commands import ProjectCommand
from labeling.gold.importing import KINDS, importing
from labeling.projects.models import Project


class Command(ProjectCommand):
    help = "Bring in labels: columns id and categories, and for annotations also annotator."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--as", dest="kind", choices=KINDS, required=True)
        parser.add_argument("--set", dest="name", default="", help="the gold set to make or add to")
        parser.add_argument("--culture", default="", metavar="CC", help="whose view the set is")
        parser.add_argument("--encoding", default="", help="if not UTF-8")

    def run(
        self, project: Project, *, file: Path, kind: str, name: str, culture: str, **options: Any
    ) -> None:
        self.note("Importing labels…")
        encoding = options["encoding"]
        with importing(project, file, kind, name=name, culture=culture, encoding=encoding) as done:
            pass
        self.stdout.write(done["detail"])
