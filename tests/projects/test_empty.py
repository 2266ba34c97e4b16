import re

from tests.roles import ROLES


def test_no_page_fails_in_a_project_with_nothing_in_it(project, page_of):
    admin = page_of("admin")
    for route in ROLES:
        if route.startswith("/"):
            assert admin.get("/projects/city" + re.sub("<.*?>", "1", route)).status_code < 500
