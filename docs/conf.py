"""The manual as a site:  sphinx-build docs build/site"""

from pathlib import Path

from keener.version import __version__

project = "keener"
release = __version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx_click"]
html_theme = "furo"
html_title = f"keener {release}"
html_show_copyright = False
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
highlight_language = "text"
default_role = "literal"  # for the backticks of docstrings
autodoc_typehints = "none"
autodoc_class_signature = "mixed"
nb_execution_mode = "off"  # the tests keep the stored outputs true

# Sphinx reads only this folder, so it gets a copy of the notebooks.
HERE = Path(__file__).parent
(HERE / "notebooks").mkdir(exist_ok=True)
for notebook in (HERE.parent / "notebooks").glob("*.ipynb"):
    text = notebook.read_text(encoding="utf-8").replace("](../docs/", "](../")
    (HERE / "notebooks" / notebook.name).write_text(text, encoding="utf-8")
