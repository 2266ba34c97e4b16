"""A run's cultures, with the project's rulings, limits and decisions applied as they stand now."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from django.contrib.auth.models import User

from labeling.cultures.following import follow_differences, follow_evidence, follow_pairs
from labeling.gold.services import hidden_from
from labeling.places.snapshot import Snapshot, snapshot_of
from labeling.projects.models import Project
from labeling.projects.taxonomy import Taxonomy, taxonomy_of
from labeling.review.ledger import Ledger, ledger_of
from labeling.review.models import LOCAL
from labeling.runs.models import Run
from labeling.storage import Memo
from modeling.countries import country_code, country_name, languages_of
from modeling.culture.equivalence import Kind
from modeling.culture.evidence import Evidence, computed_cultures, read_differences
from modeling.culture.reasons import reason
from modeling.culture.rulebook import Rulebook
from modeling.culture.settings import MIN_ON_REQUEST, Rules, Ruling
from modeling.culture.translation import Translator
from modeling.culture.usage import Usage
from modeling.culture.view import Cases, View
from modeling.errors import InputError

VIEWS_IN_MEMORY = 256

_evidence: Memo[Evidence] = Memo()
_usage: Memo[Usage] = Memo()
_cases: Memo[Cases] = Memo(VIEWS_IN_MEMORY)
_translated: Memo[View] = Memo(VIEWS_IN_MEMORY)
_relabelled: Memo["_Relabelled"] = Memo(VIEWS_IN_MEMORY)
_decided: Memo[View] = Memo(VIEWS_IN_MEMORY)
_counted: Memo[View] = Memo(VIEWS_IN_MEMORY)


@dataclass(frozen=True)
class Culture:
    code: str
    name: str
    labelled: int
    ready: bool


@dataclass(frozen=True)
class _Relabelled:
    rules: Hashable
    ledger: Ledger
    view: View


class Cultures:
    """Made for one request. What is costly stays in memory until its inputs change."""

    def __init__(self, run: Run, reader: User | None = None) -> None:
        self.run, self.project, self.reader = run, run.project, reader
        self.taxonomy = taxonomy_of(self.project)
        self._run_version = run.pk, self.project.taxonomy_revision
        self._added: dict[Hashable, pl.DataFrame | None] = {}

    @cached_property
    def ledger(self) -> Ledger:
        return ledger_of(self.project)

    @cached_property
    def snapshot(self) -> Snapshot:
        return snapshot_of(self.project)

    @cached_property
    def evidence(self) -> Evidence:
        def load() -> Evidence:
            return follow_evidence(Evidence.load(folder_of(self.run)), self.taxonomy)

        return _evidence.get(self.project.uid, self._run_version, load)

    @cached_property
    def usage(self) -> Usage:
        def count() -> Usage:
            return Usage(self.evidence.usage, self.taxonomy.tree)

        return _usage.get(self.project.uid, self._run_version, count)

    @cached_property
    def hidden(self) -> pl.Series:
        """Places whose categories the reader must not learn, since they are annotating them."""
        places = hidden_from(self.project, self.reader) if self.reader else None
        return pl.Series(places, dtype=pl.UInt32)

    @cached_property
    def computed(self) -> list[str]:
        return computed_cultures(folder_of(self.run))

    @cached_property
    def rules(self) -> Rules:
        return rules_of(self.project)

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook(self.evidence.equivalences, self.rules)

    @cached_property
    def rules_version(self) -> Hashable:
        return self._run_version, self.rules.rulings

    def all(self) -> list[Culture]:
        cultures = [
            Culture(
                code, country_name(code), self.evidence.labelled.get(code, 0), code in self.computed
            )
            for code in {*self.evidence.asked, *self.computed}
        ]
        return sorted(cultures, key=lambda culture: culture.name)

    def translator(self, code: str) -> Translator:
        return Translator(code, self.rulebook, self.usage, self.taxonomy.tree)

    def suggested(self, code: str) -> View:
        """Before the culture's own decisions."""
        owner = self.project.uid, code

        def sort_into_cases() -> Cases:
            differences = read_differences(folder_of(self.run), code)
            return Cases.of(self.evidence, follow_differences(differences, self.taxonomy))

        def translate() -> View:
            return View.of(
                _cases.get(owner, self._run_version, sort_into_cases), self.translator(code)
            )

        def relabel(held: _Relabelled | None) -> _Relabelled:
            current = held and held.rules == self.rules_version
            if held and current and (added := self._relabels_since(held.ledger)) is not None:
                view = held.view.relabelled(added)
            else:
                view = _translated.get(owner, self.rules_version, translate)
                view = view.relabelled(self._relabels)
            return _Relabelled(self.rules_version, self.ledger, view)

        return _relabelled.update(owner, self.version(LOCAL), relabel).view

    def view(self, code: str) -> View:
        def decide() -> View:
            return self.suggested(code).decided(self.ledger.standing(code))

        return _decided.get((self.project.uid, code), self.version(LOCAL, code), decide)

    def counted(self, code: str) -> View:
        """The view less the retired places."""

        def leave_out() -> View:
            return self.view(code).without(self.snapshot.frame["retired"].arg_true())

        version = self.version(LOCAL, code), self.snapshot.version
        return _counted.get((self.project.uid, code), version, leave_out)

    def version(self, *cultures: str) -> Hashable:
        """Changes with the rules, and with the decisions that stand in these cultures."""
        return self.rules_version, *map(self.ledger.version, cultures)

    def name(self, category: int) -> str:
        return self.taxonomy.categories[category].name

    @cached_property
    def _relabels(self) -> pl.DataFrame:
        return self._as_relabels(self.ledger.standing_rows())

    def _relabels_since(self, earlier: Ledger) -> pl.DataFrame | None:
        """None where decisions were also undone or replaced. Most cultures ask for the same."""
        if (key := earlier.version(LOCAL)) not in self._added:
            rows = self.ledger.added_to(earlier, LOCAL)
            self._added[key] = None if rows is None else self._as_relabels(rows)
        return self._added[key]

    def _as_relabels(self, rows: np.ndarray) -> pl.DataFrame:
        decided = self.ledger.decisions.select("place", "categories")[rows].drop_nulls()
        return decided.with_columns(self.snapshot.frame["country"].gather(decided["place"]))


def folder_of(run: Run) -> Path:
    return run.folder / "cultures"


def rules_of(project: Project) -> Rules:
    rows = project.rulings.order_by("pk").values_list(
        "culture", "source", "target", "confirmed", "kind"
    )
    taxonomy = taxonomy_of(project)
    return Rules(
        rulings=tuple(follow_pairs([Ruling(*row[:4], Kind(row[4])) for row in rows], taxonomy)),
        limits=tuple(
            (c.id, tuple(c.countries)) for c in taxonomy.categories.values() if c.countries
        ),
    )


def cultures_of(run: Run) -> list[Culture]:
    return Cultures(run).all()


def require_enough_data(run: Run, text: str) -> str:
    """The code of a country that has enough labelled places to be a culture."""
    code = country_code(text)
    labelled = Cultures(run).evidence.labelled.get(code, 0)
    if labelled < MIN_ON_REQUEST:
        raise InputError(
            f"{country_name(code)} has too little data to offer anything: {labelled} labelled "
            f"{'place' if labelled == 1 else 'places'}, where a culture needs {MIN_ON_REQUEST}."
        )
    return code


def require_culture(run: Run, text: str) -> str:
    """The code of a culture whose view can be read now."""
    code = require_enough_data(run, text)
    if code not in Cultures(run).computed:
        raise InputError(
            f"Run {run.number} does not cover {country_name(code)}. "
            "An admin can add it on the Cultures page."
        )
    return code


def suggestions(run: Run, code: str) -> pl.DataFrame:
    """place, before, categories, confidence, equivalences (keys) and case, in order of place.

    Only foreign places that the culture would categorise differently, decided there or not.
    """
    return Cultures(run).suggested(code).suggestions


def reasons(run: Run, code: str, rows: pl.DataFrame) -> pl.Series:
    """For rows with a `place`. Null where the culture has no suggestion."""
    cultures = Cultures(run)
    view = cultures.suggested(code)
    cases = pl.Series(view.case).gather(rows["place"], null_on_oob=True)
    words = {
        case: reason(code, view.steps[case], cultures.name) or None
        for case in cases.drop_nulls().unique()
    }
    return cases.replace_strict(words, default=None, return_dtype=pl.String).alias("reason")


def local_name(taxonomy: Taxonomy, category: int, code: str) -> str | None:
    """What the taxonomy calls the category in the culture's language, if it says."""
    names: dict[str, str] = taxonomy.categories[category].names
    if not names:
        return None
    by_tag = {tag.replace("_", "-").lower(): name for tag, name in names.items()}
    tags = [tag for one in languages_of(code) for tag in (f"{one}-{code.lower()}", one)]
    return next((by_tag[tag] for tag in tags if tag in by_tag), None)
