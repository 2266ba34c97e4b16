from pathlib import Path

from django.db import models

from labeling.jobs.models import Job


def file_name(slug: str, what: str, culture: str, extension: str) -> str:
    """With the culture, so that one download does not overwrite another.

    >>> file_name("city", "places", "", "csv"), file_name("city", "places", "JP", "csv")
    ('city-places.csv', 'city-places-JP.csv')
    """
    return "-".join(filter(None, (slug, what, culture))) + f".{extension}"


class ExportFile(models.Model):
    """An export that takes too long to write while a page waits. A worker does it."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="export")
    what = models.CharField(max_length=20)
    extension = models.CharField(max_length=10, default="xlsx")
    culture = models.CharField(max_length=2, blank=True)
    since = models.DateTimeField(null=True)
    fetched = models.BooleanField(default=False, help_text="Until then the page downloads it.")

    def __str__(self) -> str:
        return file_name(self.job.project.slug, self.what, self.culture, self.extension)

    @property
    def path(self) -> Path:
        return self.job.project.folder / "exports" / f"{self.pk}.{self.extension}"
