import re
import shlex
from pathlib import Path

import pytest

from gridlens.engine.batch.command import main
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.files.options import ReadOptions
from gridlens.engine.recipe import flag_of, method_settings

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    "page", ["batch-and-api.md", "results.md", "filters-and-series.md", "tutorial.md"]
)
def test_the_examples_run(page, survey, monkeypatch):
    monkeypatch.chdir(survey.parent)
    run_examples(page)


def run_examples(page):
    examples = re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert examples
    variables = {}
    for language, code in examples:
        if language == "python":
            exec(code, variables)
            continue
        for program, *words in map(shlex.split, code.splitlines()):
            assert (program, main(words)) == ("gridlens-batch", 0), words
    return variables


def test_every_setting_is_documented():
    page = (DOCS / "batch-and-api.md").read_text("utf-8")
    for name in (*method_settings(), *Geometry.kinds(), *ReadOptions.kinds()):
        assert f"`{flag_of(name)}" in page


def test_the_readmes_examples_give_labels(survey, monkeypatch):
    monkeypatch.chdir(survey.parent)
    readme, variables = (DOCS.parent / "README.md").read_text("utf-8"), {}
    [command] = re.findall(r"^gridlens-batch (.*)", readme, re.MULTILINE)
    [script] = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    assert main(shlex.split(command)) == 0
    exec(script, variables)
    assert variables["labels"].max() >= 1


def test_every_link_in_the_manual_leads_somewhere():
    for page in (DOCS.parent / "README.md", *DOCS.rglob("*.md")):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
