import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from modeling.culture.equivalence import Equivalence, Kind
from modeling.culture.rulebook import Rulebook
from modeling.culture.settings import Rules, Ruling
from modeling.culture.translation import Case, Translator
from modeling.culture.usage import Usage
from tests.culture.world import ID, NAME, TREE

COUNTRIES = ["BR", "JP", "US"]
categories = st.sampled_from(sorted(NAME))
countries = st.sampled_from(COUNTRIES)
pairs = st.tuples(countries, categories, categories).filter(lambda pair: pair[1] != pair[2])
sets = st.lists(categories, min_size=1, max_size=3).map(TREE.most_specific)


def usage_of(counts):
    return Usage(pl.DataFrame(counts, ["country", "category", "names"], orient="row"), TREE)


@given(
    learned=st.lists(st.tuples(pairs, st.sampled_from(Kind), st.booleans()), max_size=6),
    rejected=st.lists(pairs, max_size=3),
    used=st.lists(st.tuples(countries, categories, st.integers(1, 200)), min_size=1, max_size=30),
    limited=categories,
    known=sets,
    swapped=st.none() | sets,
)
def test_a_view_is_never_empty_and_adds_nothing_forbidden(
    learned, rejected, used, limited, known, swapped
):
    equivalences = [Equivalence(*pair, kind, 0.9, exclusive=only) for pair, kind, only in learned]
    rules = Rules(tuple(Ruling(*pair, False) for pair in rejected), ((limited, ("BR",)),))
    translator = Translator("JP", Rulebook(equivalences, rules), usage_of(used), TREE)

    said = translator.translate(Case("US", known, swapped=swapped))

    assert said.categories == TREE.most_specific(said.categories) != []
    assert bool(said.steps) == (said.categories != known)
    assert limited not in TREE.with_ancestors(set(said.categories) - set(known))
    taken = [
        {step.equivalence.source, step.equivalence.target}
        for step in said.steps
        if step.equivalence
    ]
    assert not any({source, target} in taken for _, source, target in rejected)


def test_a_country_mapped_in_part_avoids_only_the_specialities_of_others():
    ordinary = ["Bakery", "Café", "Kebab", "Pizza", "Turkish"]
    counts = [(country, ID[name], 100) for country in ("BR", "TR", "US") for name in ordinary]
    counts += [("TR", ID["Meyhane"], 100), ("JP", ID["Pizza"], 300)]
    counts += [("FR", ID[name], 100) for name in ordinary if name != "Kebab"]
    usage = usage_of(counts)
    assert usage.avoids("FR", ID["Kebab"], ID["Food"])
    assert not usage.avoids("JP", ID["Kebab"], ID["Food"])
    assert usage.avoids("JP", ID["Meyhane"], ID["Food"])


def test_a_culture_falls_back_from_an_ordinary_category_only_if_its_places_went_to_the_ancestor():
    ordinary = ["Bakery", "Café", "Kebab", "Pizza", "Turkish"]
    counts = [(country, ID[name], 100) for country in ("BR", "TR", "US") for name in ordinary]
    counts += [(c, ID[name], 100) for c in ("FR", "JP") for name in ordinary if name != "Kebab"]
    usage = usage_of([*counts, ("JP", ID["Food"], 100)])

    def kebab_in(culture):
        translator = Translator(culture, Rulebook([], Rules()), usage, TREE)
        return NAME[translator.translate(Case("TR", [ID["Kebab"]])).categories[0]]

    assert (kebab_in("FR"), kebab_in("JP")) == ("Kebab", "Food")


def test_a_confirmed_split_stays_by_name_when_a_run_finds_it_whole():
    pair = ("JP", ID["Kebab"], ID["Pizza"])
    rules = Rules((Ruling(*pair, confirmed=True, kind=Kind.SPLIT),))
    rulebook = Rulebook([Equivalence(*pair, Kind.RENAMING, 0.9)], rules)
    translator = Translator("JP", rulebook, usage_of([("JP", ID["Pizza"], 9)]), TREE)
    assert translator.translate(Case("US", [ID["Kebab"]])).categories == [ID["Kebab"]]
