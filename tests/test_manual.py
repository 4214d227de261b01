"""The README and the docs: their commands work, and their links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from tests.support.site import VISCERA, Site
from webapp.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    pattern = rf"^```{language}\n(.*?)^```"
    return [block for page in PAGES for block in re.findall(pattern, page.read_text(), re.M | re.S)]


def needs_own_data(block):
    return " DATA" in block


def test_the_examples_run_as_written(tmp_path):
    """In one folder, beside one site. `make` only says what it would do."""
    lines = [
        line for block in blocks("sh") if not needs_own_data(block) for line in block.splitlines()
    ]
    assert len(lines) > 20
    with Site(tmp_path, "--queues", "") as site:
        token = site.new_team()["clinician"].authorization["Authorization"].split()[-1]

        def on_this_site(text):
            return text.replace("http://127.0.0.1:8000", site.url)

        def run(*command):
            path = f"{Path(VISCERA).parent}{os.pathsep}{os.environ['PATH']}"
            environment = site.environment | {"PATH": path, "TOKEN": token, "no_proxy": "*"}
            done = subprocess.run(
                command, cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr

        dry_make = f'make() {{ command make --dry-run --directory {shlex.quote(str(ROOT))} "$@"; }}'
        run("bash", "-exc", on_this_site("\n".join([dry_make, *dict.fromkeys(lines)])))
        for script in blocks("python"):
            run(sys.executable, "-c", on_this_site(script).replace("TOKEN", token))


@pytest.mark.parametrize(
    "line",
    [
        line
        for block in [*filter(needs_own_data, blocks("sh")), *blocks("console")]
        for line in re.findall(r"\bviscera (.*)", block)
    ],
)
def test_examples_that_need_data_or_other_machines_are_understood(line):
    name, *arguments = shlex.split(line, comments=True)
    assert typer.main.get_command(app).commands[name].make_context(name, arguments).args == []


def test_the_table_of_commands_has_each_one_and_only_real_options():
    commands = typer.main.get_command(app).commands
    cells = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/commands-and-api.md").read_text(), re.M)
    usages = [usage.split() for cell in cells for usage in re.findall(r"`([a-z].*?)`", cell)]
    assert {name for name, *_ in usages} >= set(commands)
    for name, *words in (usage for usage in usages if usage[0] in commands):
        real = {option for parameter in commands[name].params for option in parameter.opts}
        assert set(re.findall(r"(?<!\w)--?[a-z]+", " ".join(words))) <= real, name


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings}


def test_the_architecture_names_only_code_that_exists():
    text = "".join((ROOT / f"docs/{page}.md").read_text() for page in ("architecture", "papers"))
    paths = [path.as_posix() for top in ("inference", "webapp") for path in (ROOT / top).rglob("*")]
    named = re.findall(r"`(\w+(?:/\w+)+(?:\.py)?|\w+\.py)`", text)
    assert len(named) > 20
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []
