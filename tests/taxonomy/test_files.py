import pytest

from labeling.projects.taxonomy_files import NewCategory, read_taxonomy
from modeling.errors import InputError


@pytest.fixture
def read(tmp_path):
    def paths(content):
        (tmp_path / "tree.csv").write_text(content)
        return read_taxonomy(tmp_path / "tree.csv")

    return paths


@pytest.mark.parametrize(
    "content",
    [
        "category\nfood\nfood > asian\nfood>asian>ramen\n",
        "name,parent\nfood,\nasian,food\nramen,asian\n",
        "```csv\nname,parent\nfood,\nasian,food\nramen,asian\n```\n",
        "id,name,parent_id\n1,food,\n2,asian,1\n3,ramen,2\n",
        "Level 1,Level 2,Level 3\nfood,,\nfood,asian,\nfood,asian,ramen\n",
        "category_id,category_name,category_label\n"
        "4d,food,food\n4e,asian,food > asian\n4f,ramen,food > asian > ramen\n",
        "Category code; Overture Taxonomy\n"
        "food; [food]\nasian; [food,asian]\nramen; [food,asian,ramen]\n",
        "Level,New Primary Hierarchy,Old Primary Category\n"
        "0,food,eat\n1,food > asian,asian\n,,removed\n2,food > asian > ramen,ramen\n",
    ],
    ids=[
        "paths",
        "parents",
        "fenced",
        "ids",
        "levels",
        "foursquare",
        "overture",
        "overture's newer",
    ],
)
def test_each_way_to_write_a_tree_gives_the_same_paths(read, content):
    assert [one.path for one in read(content)] == ["food", "food > asian", "food > asian > ramen"]


def test_a_category_may_have_countries_and_local_names(read):
    assert read("category;countries;name:pt\nGrill;Brazil|pt;Churrascaria\n") == [
        NewCategory("Grill", ["BR", "PT"], {"pt": "Churrascaria"})
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("kind\nfood\n", "no column 'category'"),
        ("name,parent\na,b\nb,a\n", "Row 2: its parents form a circle"),
        ("name,parent\nbar,food\nbar,night\nwine,bar\n", "Row 4: several rows are named 'bar'"),
        ("id,name,parent\n1,a,9\n", "Row 2: no row has the id '9'"),
        ("category,countries\nfood,\n,FR\n", "Row 3: it has no category"),
        ("category,countries\nfood,Atlantis\n", "Row 2: .*Atlantis"),
        ("category\n" + ">".join("abcdefghijk"), "Row 2: .* more than 10 levels"),
    ],
)
def test_a_faulty_tree_is_refused_with_its_row(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_subcategory_goes_below_its_category(read):
    found = read("Category,Sub-category\nFood,Ramen\nFood,Pizza\nShops,\n")
    assert [one.path for one in found] == ["Food > Ramen", "Food > Pizza", "Shops"]


@pytest.mark.parametrize("key", ["children", "categories"])
def test_a_nested_tree_is_refused_and_not_cut_to_its_top(tmp_path, key):
    (tmp_path / "tree.json").write_text(f'[{{"name": "Food", "{key}": [{{"name": "Ramen"}}]}}]')
    with pytest.raises(InputError, match=f"nests categories under '{key}'"):
        read_taxonomy(tmp_path / "tree.json")
