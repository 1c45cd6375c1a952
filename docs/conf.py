"""The manual as a site:  sphinx-build docs build/site"""

import inspect
from pathlib import Path

import keener

project = "keener"
release = keener.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx_click"]
html_theme = "furo"
html_title = f"keener {release}"
html_show_copyright = False
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
highlight_language = "text"
default_role = "literal"  # for the backticks of docstrings
autodoc_typehints = "none"
nb_execution_mode = "off"  # the tests keep the stored outputs true

# Sphinx reads only this folder, so it gets a copy of the notebooks.
HERE = Path(__file__).parent
(HERE / "notebooks").mkdir(exist_ok=True)
for notebook in (HERE.parent / "notebooks").glob("*.ipynb"):
    text = notebook.read_text(encoding="utf-8").replace("](../docs/", "](../")
    (HERE / "notebooks" / notebook.name).write_text(text, encoding="utf-8")

# The classes whose methods are for users.
WITH_MEMBERS = {"Comparison", "Enclosure", "Experiment", "Formula", "Horizon", "Interval"}
WITH_MEMBERS |= {"Judgement", "Problem", "Report", "SolverJudgement", "Steps", "Table"}


def add_entries(app, page, source):
    if page == "api":
        names = [*keener.__all__, "LargestRoot"]
        source[0] += "\nFunctions\n---------\n"
        for name in (name for name in names if inspect.isfunction(getattr(keener, name))):
            source[0] += f"\n.. autofunction:: {name}\n"
        source[0] += "\nClasses\n-------\n"
        for name in (name for name in names if inspect.isclass(getattr(keener, name))):
            source[0] += f"\n.. autoclass:: {name}\n" + "   :members:\n" * (name in WITH_MEMBERS)


def is_a_bare_field(app, kind, name, member, skip, options):
    return str(member.__doc__).startswith("Alias for field") or None


def own_signature(app, kind, name, member, options, signature, returns):
    """Sphinx would show that of the `__new__` which looks for symbols."""
    if signature == "(*arguments, **named)":
        _, *parameters = inspect.signature(member.__init__).parameters.values()
        return str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters])), None
    return None


def setup(app):
    app.connect("source-read", add_entries)
    app.connect("autodoc-skip-member", is_a_bare_field)
    app.connect("autodoc-process-signature", own_signature)
