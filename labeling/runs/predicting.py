"""Labelling places that are not in the project, in a worker or a command. This loads torch."""

from pathlib import Path

import polars as pl

from labeling.exports.columns import place_columns
from labeling.functions.services import votes_on_new_places
from labeling.places.parsing import read_places, with_derived_countries
from labeling.places.snapshot import FIELDS, with_categories
from labeling.projects.taxonomy import taxonomy_of
from labeling.runs.models import Run
from labeling.runs.results import file_of
from labeling.storage import Memo
from modeling.network.model import Model
from modeling.new_places import with_votes
from modeling.progress import Progress


class _Learned:
    def __init__(self, run: Run) -> None:
        self.model = Model.load(file_of(run, "model"))
        self.functions = run.inputs["functions"]
        self.accuracies = {int(v): share for v, share in run.weak_labels["accuracies"].items()}


_learned: Memo[_Learned] = Memo(owners=2)


def predict_file(
    run: Run, path: Path, culture: str, progress: Progress, encoding: str | None = None
) -> tuple[pl.DataFrame, str]:
    """The places with their predicted categories, and a warning if any row was left out."""
    progress("Reading the file", 0)
    parsed = read_places(path, encoding=encoding)
    lacking = (
        pl.lit(None, dtype).alias(c) for c, dtype in FIELDS.items() if c not in parsed.places
    )
    places = parsed.places.with_columns(lacking).with_columns(pl.col("sources").fill_null(""))
    taxonomy = taxonomy_of(run.project)
    places = with_categories(with_derived_countries(places), taxonomy)

    progress("Predicting", 0)
    learned = _learned.get(run.project.uid, run.pk, lambda: _Learned(run))
    model, names = learned.model, learned.model.encode(places, progress)
    votes = votes_on_new_places(run.project, places, learned.functions)
    answers = model.predict(places, names=names)
    predicted = with_votes(answers, votes, learned.accuracies, taxonomy.tree)
    if culture:
        from labeling.cultures import computing  # its libraries take over a second to load

        predicted = computing.predict(run, model, places, culture, names, predicted)
    table = place_columns(
        places,
        categories=taxonomy.as_paths(predicted["categories"]),
        confidence=predicted["confidence"].cast(pl.Float64).round(4),
    )
    warning = ""
    for row, cause in parsed.rejects.select("row", "cause").head(1).iter_rows():
        warning = f"{parsed.rejects.height:,} of the rows could not be used. Row {row}: {cause}."
    return table, warning
