"""The culture work that needs the model. This loads torch: for workers and commands only."""

import polars as pl

from labeling.cultures.following import tree_with_retired
from labeling.cultures.services import Cultures, folder_of, require_enough_data
from labeling.places.snapshot import snapshot_of
from labeling.review.ledger import held_out_places, undecided
from labeling.runs.models import Run
from labeling.runs.results import table_of
from labeling.storage import written
from modeling.culture.build import STAGE, Study, with_votes
from modeling.culture.evidence import differences_path
from modeling.culture.swap import predict_for
from modeling.network.model import EncodedNames, Model
from modeling.progress import Progress, silent


def ensure_view(run: Run, text: str, progress: Progress = silent) -> str:
    """Computes a view that the run did not cover, from what the run knew. Gives its code."""
    code = require_enough_data(run, text)
    cultures = Cultures(run)
    if code in cultures.computed:
        return code
    progress(STAGE, 0)
    evidence = cultures.evidence
    then = evidence.groups[evidence.group]
    places = then.select(
        "country",
        held_out=pl.int_range(pl.len()).is_in(held_out_places(run.project).tolist()),
        name=snapshot_of(run.project).frame["name"].head(then.height),
        categories=pl.when("guessed")
        .then(pl.col("categories").list.head(0))
        .otherwise("categories"),
    )
    places = with_votes(places, undecided(run.project, table_of(run, "weak-labels")))
    model = Model.load(run.folder / "model")
    guesses = table_of(run, "predictions")
    study = Study(
        places, guesses, tree_with_retired(cultures.taxonomy), model, run.settings["seed"]
    )
    differences = study.differences(code, evidence, cultures.rules.rulings)
    progress(STAGE, 1)
    with written(differences_path(folder_of(run), code)) as draft:
        differences.write_parquet(draft)
    return code


def predict(
    run: Run,
    model: Model,
    places: pl.DataFrame,
    text: str,
    names: EncodedNames,
    local: pl.DataFrame,
) -> pl.DataFrame:
    """(place, categories, confidence) for places that are not in the project, from `local`."""
    cultures = Cultures(run)
    translator = cultures.translator(require_enough_data(run, text))
    return predict_for(
        translator,
        model,
        places,
        names,
        local,
        cultures.taxonomy.current,
        plain=cultures.evidence.method == "swap",
    )
