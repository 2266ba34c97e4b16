from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from labeling.exports import tasks
from labeling.exports.models import ExportFile
from labeling.exports.tables import EXPORTS, Wanted
from labeling.jobs import services as jobs
from labeling.jobs.models import Job
from labeling.projects.models import Project
from labeling.tables.writing import WRITERS
from modeling.countries import country_code


def files_of(project: Project, user: User | None) -> QuerySet[ExportFile]:
    """Only one's own, since it holds only what its maker may see."""
    mine = ExportFile.objects.filter(job__project=project, job__started_by=user)
    return mine.select_related("job__project").order_by("pk")


@transaction.atomic
def start_export(what: str, extension: str, wanted: Wanted) -> ExportFile:
    """It takes the place of the user's last one."""
    culture = wanted.culture and country_code(wanted.culture)
    for old in files_of(wanted.project, wanted.by).exclude(job__state__in=Job.OPEN):
        old.path.unlink(missing_ok=True)
        old.job.delete()
    title = f"{EXPORTS[what].title} as {WRITERS[extension]}"
    job = wanted.project.jobs.create(title=title, started_by=wanted.by)
    jobs.enqueue(job, tasks.write_export)
    return ExportFile.objects.create(
        job=job, what=what, extension=extension, culture=culture, since=wanted.since
    )
