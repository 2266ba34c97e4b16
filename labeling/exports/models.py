from pathlib import Path

from django.db import models

from labeling.jobs.models import Job


def file_name(slug: str, what: str, culture: str, extension: str) -> str:
    """With the culture, so that one download does not overwrite another.

    >>> file_name("city", "places", "", "csv"), file_name("city", "places", "JP", "csv")
    ('city-places.csv', 'city-places-JP.csv')
    """
    return "-".join(filter(None, (slug, what, culture))) + f".{extension}"


class Workbook(models.Model):
    """An export as xlsx, which takes too long to write while a page waits. A worker does it."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="workbook")
    what = models.CharField(max_length=20)
    culture = models.CharField(max_length=2, blank=True)
    since = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return file_name(self.job.project.slug, self.what, self.culture, "xlsx")

    @property
    def path(self) -> Path:
        return self.job.project.folder / "exports" / f"{self.pk}.xlsx"
