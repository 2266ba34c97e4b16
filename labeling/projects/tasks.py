from pathlib import Path

from django.db import transaction

from labeling.jobs.calls import Answer, Call, Deferrable
from labeling.projects import categories


@Deferrable
def import_tree(call: Call, path: Path) -> Answer:
    call.progress("Reading the file", 0)
    wanted = categories.read_taxonomy(path)
    call.progress("Adding categories", 0)
    with transaction.atomic():
        return call.answer({"added": categories.import_tree(call.project, wanted)})
