from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction

from labeling.prepared import lock, prepared
from labeling.projects.models import Project


def made(uid, since, name):
    return Project.objects.filter(uid=uid, created_at__gte=since, name=name)


def test_a_prepared_query_answers_as_its_queryset_does(project):
    ask, later = prepared(made), project.created_at + timedelta(microseconds=1)
    [found] = ask(project.uid, project.created_at, name=project.name)
    assert (found, found.uid, found.created_at) == (project, project.uid, project.created_at)
    assert ask(project.uid, later, project.name) == []
    assert ask(project.uid, project.created_at, "' OR '1' = '1") == []


def test_an_id_too_large_for_the_database_finds_nothing(project):
    ask = prepared(lambda id: Project.objects.filter(pk=id))
    assert (ask(project.pk), ask(10**30)) == ([project], [])


@pytest.mark.django_db(transaction=True)
def test_threads_share_a_prepared_query_and_each_gets_its_own_rows():
    slugs = [Project.objects.create(slug=f"p{n}", open_taxonomy=True).slug for n in range(4)]
    ask = prepared(lambda slug: Project.objects.filter(slug=slug))

    def found(slug):
        try:
            return {ask(slug)[0].slug for _ in range(50)}
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(found, slugs)) == [{slug} for slug in slugs]


def test_locking_a_row_reads_it_again(project):
    Project.objects.update(decisions_revision=7)
    with transaction.atomic():
        lock(project)
    assert project.decisions_revision == 7
