"""The commands that the docs show work, and their links lead somewhere."""

import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from django.core.management import get_commands, load_command_class

from tests.towns import FUNCTIONS, KINDS, town

ROOT = Path(__file__).parents[1]
# The page that makes the project `city` comes first, since the others' examples use it.
MANUAL = sorted((ROOT / "docs").glob("*.md"), key=lambda page: (page.stem != "commands", page))
PAGES = [*MANUAL, *ROOT.glob("*.md"), ROOT / "scripts" / "README.md"]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
POIWEB = re.compile(r"(?:poiweb|\S*python manage\.py) (.*)")
# They run until they are stopped. tests/test_serve.py and tests/test_compose.py start them.
SERVERS = ("serve", "work")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def shown_lines(page):
    """Those of its shell blocks and indented blocks, with every [optional part] given."""
    text = page.read_text().replace("\\\n", "")
    blocks = [code for language, code in FENCED.findall(text) if language == "sh"]
    lines = [*"".join(blocks).splitlines(), *re.findall(r"^    (\S.*)", FENCED.sub("", text), re.M)]
    return [re.sub(r"\[(--.*?)\]", r"\1", line) for line in lines]


def quoted(page):
    return re.findall(r"`([^`\n]+)`", FENCED.sub("", page.read_text()))


def parser_of(name):
    return load_command_class(get_commands()[name], name).create_parser("poiweb", name)


def options_in(line):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", line))


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """The working folder, with the files that the examples name."""
    places = pl.DataFrame(town()).with_columns(
        country=pl.col("country").replace("FR", "JP"),
        categories=pl.col("name").str.extract(r"(\w+)").replace_strict(KINDS),
    )
    places.write_csv(tmp_path / "places.csv")
    places.select("id", "categories").head(6).write_csv(tmp_path / "labels.csv")
    places.select("name").head().write_csv(tmp_path / "new.csv")
    (tmp_path / "functions.json").write_text(json.dumps(FUNCTIONS))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_commands_that_the_pages_show_succeed(
    transactional_db, readers_folder, command, client
):
    done = set()
    for line in (line for page in PAGES for line in shown_lines(page)):
        if found := POIWEB.match(line):
            name, *arguments = shlex.split(found[1], comments=True)
            arguments = ["city" if one in ("SLUG", "demo") else one for one in arguments]
            if name in SERVERS:
                parser_of(name).parse_args(arguments)
            else:
                printed = command(name, *arguments)
            if "--output" in arguments:
                assert (readers_folder / arguments[arguments.index("--output") + 1]).stat().st_size
            done.add(name)
        elif line.startswith("curl "):
            *_, header, url = shlex.split(line.replace("$TOKEN", printed.split()[-1]))
            assert client.get(url, headers=dict([header.split(": ")])).json()["count"] > 0
            done.add("curl")
    assert done >= {"create_project", "train", "predict", "export", "restore", "serve", "curl"}


@each_page
def test_a_command_that_a_page_mentions_has_those_options(page):
    for line in [*quoted(page), *shown_lines(page)]:
        # In a container too, but not the options of Docker that come before.
        for call in line.split(" && "):
            name, _, rest = call.rpartition("poiweb ")[2].partition(" ")
            if name in get_commands():
                assert options_in(rest) <= options_in(parser_of(name).format_help()), line


@each_page
def test_the_make_targets_and_modules_that_a_page_runs_exist(page, monkeypatch, capsys):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M)
    for line in [*quoted(page), *shown_lines(page)]:
        if found := re.match(r"make ([a-z][\w-]*)", line):
            assert found[1] in targets, line
        if found := re.search(r"python -m ((?:benchmarks|scripts|tests)\.[a-z][\w.]*)(.*)", line):
            path = ROOT / found[1].replace(".", "/")
            assert (path / "__main__.py").exists() or path.with_suffix(".py").exists(), line
            if options := options_in(found[2]):
                monkeypatch.setattr("sys.argv", [found[1], "--help"])
                monkeypatch.delitem(sys.modules, found[1], raising=False)
                with pytest.raises(SystemExit):
                    runpy.run_module(found[1], run_name="__main__")
                assert options <= options_in(capsys.readouterr().out), line


@each_page
def test_the_code_on_a_page_parses(page):
    for line in shown_lines(page):
        if line.startswith(("docker ", "pip ", "export ")):
            subprocess.run(["bash", "-n", "-c", line], check=True)
    for language, code in FENCED.findall(page.read_text()):
        if language == "json":
            json.loads(code)
        elif language == "python":
            compile(code, page, "exec")
            exec("\n".join(re.findall(r"^(?:from|import) .*", code, re.M)))


def links_of(page):
    """The file and the anchor of each link within the repository."""
    targets = re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", FENCED.sub("", page.read_text())
    )
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{path.name}#{anchor}"
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and anchor not in anchors_of(path))
    ]
    assert broken == []


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert set(MANUAL) <= {path for path, _ in links_of(ROOT / "README.md")}
    shown = {path for page in PAGES for path, _ in links_of(page)}
    assert set((ROOT / "docs" / "images").iterdir()) <= shown
