"""One whole run, in a worker or a command. This module loads torch."""

from contextlib import suppress
from dataclasses import asdict

import numpy as np
import polars as pl
from django.db import transaction

from labeling.cultures.services import rules_of
from labeling.functions.services import abbreviations_of, function_versions, votes_for_run
from labeling.gold.services import gold_places
from labeling.jobs import services as jobs
from labeling.jobs import workers
from labeling.places.snapshot import snapshot_of
from labeling.projects.taxonomy import taxonomy_of
from labeling.review.ledger import (
    audit_labels,
    current_places,
    held_out_places,
    reviewed_labels,
    undecided,
)
from labeling.runs import scoring, services
from labeling.runs.models import Run
from labeling.runs.results import Table, active_run, outcome_of
from labeling.runs.sharing import Sharing
from labeling.storage import written
from modeling import metrics, pipeline
from modeling.culture.build import build as build_cultures
from modeling.culture.settings import CultureSettings
from modeling.errors import InputError
from modeling.network.model import Model
from modeling.progress import Progress, Stages
from modeling.review_queue import most_useful_first
from modeling.settings import Epoch, Settings
from modeling.telling_words import telling_words


def execute(run: Run, progress: Progress) -> None:
    project, settings = run.project, Settings(**run.settings)
    stages = Stages(progress)
    stage, run.timings = stages.stage, stages.timings

    def note_epoch(epoch: Epoch) -> None:
        run.history.append(asdict(epoch))
        run.save(update_fields=["history"])

    with stage("applying functions"):
        snapshot = snapshot_of(project)
        places, tree = snapshot.frame, taxonomy_of(project).tree
        is_in_run = pl.col("place") < places.height
        reviewed = reviewed_labels(project).filter(is_in_run)
        known = current_places(project).head(places.height)
        held_out = held_out_places(project)
        held_out = held_out[held_out < places.height]
        known = known.with_columns(
            held_out=pl.col("place").is_in(pl.Series(held_out, dtype=pl.UInt32).implode())
        )
        abbreviations, functions = abbreviations_of(project), function_versions(project)
        votes = votes_for_run(project, snapshot, progress)

    # A command works alone, since it must not need a broker.
    others = (
        workers.alive().filter(queue=run.job.queue).exclude(name=workers.this_process()).count()
    )
    sharing = Sharing(run, others, progress) if others else None
    result = pipeline.run(
        places, votes, tree, reviewed, held_out, abbreviations, settings, progress, note_epoch,
        sharing.encode if sharing else Model.encode_normalized,
    )  # fmt: skip
    run.timings |= result.timings
    with stage("ordering the queue"):
        queue = most_useful_first(
            places, result.predictions, votes, reviewed, held_out, abbreviations
        )
        words = telling_words(places["name"], result.weak_labels.labels.filter("kept"))

    tables: dict[Table, pl.DataFrame] = {
        "places": places.select("name", "categories"),
        "votes": votes.sort("place", "voter"),
        "weak-labels": result.weak_labels.labels,
        "predictions": result.predictions,
        "suggestions": result.suggestions,
        "queue": pl.DataFrame({"place": queue}),
        "words": words,
    }
    with written(run.folder) as folder:
        folder.mkdir()
        with stage("cultures"):
            build_cultures(
                folder / "cultures", known, result.predictions, tree, result.model,
                CultureSettings(**run.culture_settings), settings.seed, progress, result.names,
                rules_of(project).rulings, sharing.differences if sharing else None,
                undecided(project, result.weak_labels.labels),
            )  # fmt: skip
        with stage("saving"):
            result.model.save(folder / "model")
            for name, table in tables.items():
                table.write_parquet(folder / f"{name}.parquet")

    with stage("scoring"):
        outcome = metrics.applied(places, result.suggestions)
        answers = {
            "imported": metrics.imported(places),
            **result.weak_labels.by_method,
            "network": result.predictions,
            "outcome": outcome,
        }
        run.scores = scoring.score_run(run, places, answers)
        run.held_back = run.automatic and _worse_than_active(run, outcome)

    run.places_version = snapshot.version
    run.weak_labels = result.weak_labels.summary()
    run.inputs = {
        "places": places.height,
        "functions": functions,
        "abbreviations": len(abbreviations),
        "decisions": reviewed.filter(audit=False).height,
        "held_out": len(held_out),
        "trained_on": result.trained_on,
        "device": result.device,
        "suggestions": int((~np.isin(result.suggestions["place"], gold_places(project))).sum()),
    }
    with transaction.atomic():
        jobs.finish(run.job)
        run.save()
        if not run.held_back:
            services.activate(run)
    services.prune(project)


def _worse_than_active(run: Run, outcome: pl.DataFrame) -> bool:
    with suppress(InputError):  # an active run whose files are gone is better replaced
        if active := active_run(run.project):
            before = outcome_of(active)
            audited = audit_labels(run.project).filter(pl.col("place") < before.height)
            return metrics.clearly_worse(audited, outcome, before)
    return False
