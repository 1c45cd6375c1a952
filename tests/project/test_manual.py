"""The examples in the README, the manual and the notebooks run, and print what they show."""

import doctest
import inspect
import re
import shlex
import shutil

import pytest
from support import ROOT

import keener

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FUNCTIONS = [name for name in keener.__all__ if inspect.isfunction(getattr(keener, name))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    chosen = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", chosen, ids=[page.name for page in chosen])


@pytest.fixture
def beside_the_examples(run):
    shutil.copytree(ROOT / "examples", "examples")


@pages_with("pycon")
def test_python_examples(page, beside_the_examples):
    examples = doctest.DocTestParser().get_doctest(
        "".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    assert doctest.DocTestRunner().run(examples).failed == 0


@pages_with("console")
def test_command_examples(page, run, beside_the_examples):
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, _, expected = example.partition("\n")
        printed = run(*shlex.split(command)[1:]).out
        assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed


@pages_with("toml")
def test_problem_files_in_the_manual(page, tmp_path):
    for block in blocks(page, "toml"):
        (tmp_path / "p.toml").write_text(block, encoding="utf-8")
        assert keener.threshold(keener.load(tmp_path / "p.toml"), digits=5).digits >= 5


@pytest.mark.parametrize("name", ["conversion.toml", "survey.json"])
def test_example_problems(name):
    assert keener.threshold(keener.load(ROOT / "examples" / name), digits=10).digits >= 10


def test_the_package_docstring():
    assert keener.Steps  # loads the classes, whose docstrings then count too
    assert keener.LargestRoot
    failed, attempted = doctest.testmod(keener)
    assert (failed, attempted >= 5) == (0, True)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_has_an_example_that_is_true(name, beside_the_examples):
    text = inspect.getdoc(getattr(keener, name))
    assert f"keener.{name}(" in text and "return" in text.lower()
    examples = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor, which may be empty, of each link on the page."""
    for target in re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = target.partition("#")
        yield (page.parent / path if path else page), anchor


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for target, anchor in links(page):
            assert target.exists(), (page.name, target)
            assert not anchor or anchor in anchors(target), (page.name, target, anchor)


@pytest.mark.parametrize(("contents", "folder"), [(".", "docs"), ("docs/methods", "docs/methods")])
def test_every_page_is_listed(contents, folder):
    readme = ROOT / contents / "README.md"
    listed = {target for target, _ in links(readme)} | {readme}
    listed |= {ROOT / "docs" / name for name in ("index.md", "changelog.md")}  # for the site
    assert set((ROOT / folder).glob("*.md")) - listed == set()
