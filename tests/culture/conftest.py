from types import SimpleNamespace

import numpy as np
import pytest

from modeling import pipeline
from modeling.culture.build import build
from modeling.culture.cases import Cases, Census, Groups
from modeling.culture.evidence import Evidence, read_differences
from modeling.culture.reasons import reason
from modeling.culture.rulebook import Rulebook
from modeling.culture.settings import CultureSettings, Rules
from modeling.culture.tally import Tally
from modeling.culture.translation import Translator
from modeling.culture.usage import Usage
from modeling.culture.view import View
from modeling.functions.files import votes_from_objects
from modeling.settings import Settings
from tests.culture.world import ID, NAME, NUMBER, TREE, numbered, world


class Built:
    """The culture step of a run on some places, read back from its files."""

    def __init__(self, folder, places, trained, settings, rulings):
        build(
            folder, places, trained.predictions, TREE, trained.model, settings, 0, rulings=rulings
        )
        self.folder, self.evidence = folder, Evidence.load(folder)

    def translator(self, culture, rulings=(), limits=()):
        rulebook = Rulebook(self.evidence.equivalences, Rules(tuple(rulings), tuple(limits)))
        return Translator(culture, rulebook, Usage(self.evidence.usage, TREE), TREE)

    def view(self, culture, **rules):
        cases = Cases.of(Groups.of(self.evidence), read_differences(self.folder, culture))
        return View.of(cases, self.translator(culture, **rules))

    def sees(self, culture, name, **rules):
        view, place = self.view(culture, **rules), NUMBER[name]
        said = view.translation(place)
        ids = said.categories if said else view.cases.groups.categories([place])[0]
        return [NAME[id] for id in ids]

    def gains(self, culture):
        """By category, how many places more the culture sees in it than their homes do."""
        view = self.view(culture)
        return Tally(view, self.everyone(view.cases.groups)).differences()

    def counts(self, culture):
        return self.everyone(Groups.of(self.evidence)).at_home + self.gains(culture)

    def everyone(self, groups):
        return Census(groups, np.ones(len(groups.group), bool))

    def why(self, culture, name, **rules):
        said = self.view(culture, **rules).translation(NUMBER[name])
        return reason(culture, said.steps if said else (), NAME.get)

    def learned(self, culture, source, target):
        found = {one.key: one for one in self.evidence.equivalences}
        return found.get(f"{culture}-{ID[source]}-{ID[target]}")


@pytest.fixture(scope="session")
def model_run():
    places = numbered(world())
    votes = votes_from_objects([], places, ID)
    result = pipeline.run(places, votes, TREE, pipeline.no_decisions(), [], {}, Settings())
    return SimpleNamespace(places=places, **vars(result))


@pytest.fixture(scope="session")
def rebuilt(model_run, tmp_path_factory):
    """rebuilt(method="swap"), or rebuilt(categories=…) with other labels on the same names."""

    def run(method="equivalences", cultures=None, rulings=(), **columns):
        places = model_run.places.with_columns(**columns)
        settings = CultureSettings(method, cultures)
        return Built(tmp_path_factory.mktemp("cultures"), places, model_run, settings, rulings)

    return run


@pytest.fixture(scope="session")
def built(rebuilt):
    return rebuilt()


@pytest.fixture
def city(project, add_places, command):
    """The project `city`, trained on the world."""
    project.categories.all().delete()
    project.open_taxonomy = True
    project.taxonomy_revision += 1
    project.save()
    add_places(project, world().to_dicts())
    command("train", "city", "--epochs", 4)
    project.refresh_from_db()
    return project
