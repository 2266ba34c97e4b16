from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import Count, F

from labeling.gold.gate import settle_passed
from labeling.gold.models import Task
from tests.gold.team import names, right, shops_as_food


def abandon_open_tasks():
    Task.objects.filter(state="open").update(at=F("at") - timedelta(minutes=31))


def ordinary_task(person):
    """Answers on until the open task is no reference place."""
    task = person.task()
    while Task.objects.get(pk=task["id"]).gold_place.reference:
        task = person.answer(task, right(task["place"]["name"]))["task"]
    return task


@pytest.mark.django_db(transaction=True)
def test_each_place_gets_exactly_its_overlap_when_many_ask_at_once(main_phase):
    team = ["cy", "di", "annotator", "reviewer"]
    person = main_phase(annotators=team)

    def work(one):
        try:
            one.annotate()
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, [person(name) for name in team * 2]))
    answers = person.set.places.annotate(n=Count("tasks")).values_list("reference", "n")
    assert set(answers) == {(False, 2), (True, 6)}
    assert not Task.objects.exclude(state="answered").exists()


def test_asking_again_gives_the_same_task(draw):
    ana = draw()("ana")
    assert ana.task() == ana.task()


def test_an_abandoned_task_returns_to_the_pool_and_a_late_answer_is_refused(main_phase):
    person = main_phase(overlap=1)
    held = ordinary_task(person("cy"))
    assert held["place"] not in [task["place"] for task in person("di").annotate()]
    abandon_open_tasks()
    assert [task["place"] for task in person("di").annotate()] == [held["place"]]
    assert "others have taken it" in person("cy").answer(held, ["food"], 409)["detail"]


def test_a_late_answer_is_kept_if_nobody_took_the_place(main_phase):
    person = main_phase(overlap=1)
    held = ordinary_task(person("cy"))
    abandon_open_tasks()
    person("di").get()
    person("cy").post(f"tasks/{held['id']}/skip/")
    person("cy").answer(held, ["food"])
    assert held["place"] not in [task["place"] for task in person("di").annotate()]


def test_a_skipped_place_comes_back_last_unless_another_takes_it(main_phase):
    person = main_phase(overlap=1)
    taken = ordinary_task(person("cy"))
    person("cy").post(f"tasks/{taken['id']}/skip/")
    kept = ordinary_task(person("di"))
    assert kept["place"] == taken["place"]
    person("di").post(f"tasks/{kept['id']}/skip/")
    assert person("di").annotate()[-1] == kept
    assert taken not in person("cy").annotate()


def test_undo_steps_back_through_answers_and_a_new_one_settles_the_place_again(draw):
    person = draw()
    person("ana").annotate()
    bo = person("bo")
    bo.get("tasks/previous/", 409)
    first = bo.task()
    second = bo.answer(first, ["health"], note="not sure")["task"]
    bo.answer(second, right(second["place"]["name"]))
    assert person("admin").states() == {"agreed": 1, "disputed": 1, "waiting": 38}
    assert bo.get("tasks/previous/")["task"]["id"] == second["id"]
    back = bo.get("tasks/previous/", before=second["id"])["task"]
    assert (back["id"], names(back["categories"]), back["note"]) == (
        first["id"],
        ["health"],
        "not sure",
    )
    bo.answer(back, right(first["place"]["name"]))
    assert person("admin").states() == {"agreed": 2, "waiting": 38}


def test_nobody_answers_anothers_task_or_with_an_unknown_category(draw):
    person = draw()
    task = person("ana").task()
    person("bo").answer(task, ["food"], 409)
    person("reviewer").answer(task, ["food"], 403)
    assert "no category 'fod'" in person("ana").answer(task, ["fod"], 400)["detail"]


def test_answers_count_only_after_a_revision_that_passes_the_gate(main_phase):
    person = main_phase()
    person("di").post("hand-in/", 409)
    assert person("cy").finish()["last_round"] == {"number": 1, "f1": 1, "passed": True, "weak": []}
    failed = person("di").finish(shops_as_food)
    assert (failed["status"], names(failed["last_round"]["weak"])) == (
        "revising",
        ["retail", "food"],
    )
    assert person("admin").states() == {"agreed": 10, "waiting": 30}
    assert len(person("admin").get("agreement/")["pairs"]) == 3
    assert len(person("admin").get("agreement/", everyone=True)["pairs"]) == 6

    revised = person("di").annotate()
    # Right and wrong answers come back alike, reference or not, each with only their own label.
    assert {task["place"]["name"].split()[0] for task in revised} == {"Diner", "Shop"}
    assert {tuple(names(task["categories"])) for task in revised} == {("food",)}
    assert (
        len(revised) == 40 - person.set.places.annotate(kind=F("place") % 3).filter(kind=2).count()
    )
    assert person("di").post("hand-in/")["you"]["status"] == "counted"
    assert person("admin").states() == {"agreed": 40}
    [_, di] = person("admin").get("agreement/")["standings"]
    assert [(one["passed"], one["places"]) for one in di["rounds"]] == [(False, 10), (True, 10)]
    assert "final" in person("di").answer(revised[0], ["health"], 409)["detail"]


def test_the_places_of_an_interrupted_hand_in_can_be_settled_later(main_phase, monkeypatch):
    person = main_phase(overlap=1)
    with monkeypatch.context() as interrupted:
        interrupted.setattr("labeling.gold.gate.settle_passed", lambda _: None)
        person("cy").finish()
    assert person("admin").states() == {"agreed": 10, "waiting": 30}
    settle_passed(person.set.annotators.all())
    assert person("admin").states() == {"agreed": 40}


def test_a_mistake_outside_the_weak_categories_comes_back_among_decoys(main_phase):
    person = main_phase(size=60, reference_percent=100, gate=0.9)
    wrong = {"Diner 0": ["retail"], "Temple 2": ["health"], "Temple 5": ["health"]}
    wrong |= {f"Temple {n}": [] for n in range(8, 35, 3)}
    you = person("cy").finish(lambda name: wrong.get(name, right(name)))
    assert names(you["last_round"]["weak"]) == ["health", "religion"]
    revised = {task["place"]["name"] for task in person("cy").annotate()}
    assert revised >= set(wrong)
    assert len({name for name in revised if not name.startswith("Temple")}) == 1 + 3


def test_cannot_tell_is_no_way_past_the_gate(main_phase):
    you = main_phase()("cy").finish(lambda name: right(name) if "Diner" in name else [])
    assert you["status"] == "revising"
