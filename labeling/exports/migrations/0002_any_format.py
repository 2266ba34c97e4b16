import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models


def rename_the_task_of_waiting_jobs(apps: Apps, schema_editor: object) -> None:
    waiting = apps.get_model("jobs", "Job").objects.filter(state="queued", export__isnull=False)
    for pk, message in waiting.values_list("pk", "message"):
        renamed = {**(message or {}), "task": "labeling.exports.tasks.write_export"}
        waiting.filter(pk=pk).update(message=renamed)


class Migration(migrations.Migration):
    dependencies = [("exports", "0001_initial"), ("jobs", "0003_results")]

    operations = [
        migrations.RenameModel("Workbook", "ExportFile"),
        migrations.AlterField(
            model_name="exportfile",
            name="job",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="export", to="jobs.job"
            ),
        ),
        migrations.AddField(
            model_name="exportfile",
            name="extension",
            field=models.CharField(default="xlsx", max_length=10),
        ),
        # What was written before must not start to download by itself.
        migrations.AddField(
            model_name="exportfile",
            name="fetched",
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name="exportfile",
            name="fetched",
            field=models.BooleanField(default=False, help_text="Until then the page downloads it."),
        ),
        migrations.RunPython(rename_the_task_of_waiting_jobs, migrations.RunPython.noop),
    ]
