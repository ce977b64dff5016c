"""Runs the manual's Python page and the example notebook."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "docs"))
from pages import ROOT, read_page  # noqa: E402


@pytest.mark.cuda
def test_the_page(tmp_path, monkeypatch, capsys):
    """Its blocks share a namespace. One that is followed by `text output` must print that."""
    monkeypatch.chdir(tmp_path)
    names, printed = {"__name__": "__main__"}, None
    for number, block in enumerate(read_page(ROOT / "docs/guide/python.md").blocks):
        if block.label == "output":
            assert printed in (None, block.text())
        elif block.label:
            Path(block.label).write_text(block.text())
        elif block.language == "python":
            for module in ("triton", "torch"):
                if f"import {module}" in block.text():
                    pytest.importorskip(module)
            # Triton reads a function's source from its file.
            file = tmp_path / f"block_{number}.py"
            file.write_text(block.text())
            exec(compile(block.text(), file, "exec"), names)
            printed = capsys.readouterr().out
        else:
            printed = None
    assert "gpusim" in names


@pytest.mark.cuda
def test_the_notebook(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(ROOT / "docs/python/tuning.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=None, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert any("<svg" in html and "speed-up" in html for html in shown)
