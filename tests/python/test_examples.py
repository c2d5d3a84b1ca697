"""The example notebook, and the Python in the README and the manual."""

import contextlib
import os
import pathlib
import re
import unittest

import nbclient
import nbformat
from support import PackageTest, cuts

ROOT = pathlib.Path(__file__).resolve().parents[2]


class Examples(PackageTest):
    def test_notebook(self):
        notebook = nbformat.read(ROOT / "examples/wear_study.ipynb", as_version=4)
        nbclient.NotebookClient(notebook, resources={"metadata": {"path": self.folder}}).execute()
        shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
        self.assertTrue(any("<svg" in own.get("text/html", "").replace("&lt;", "<") for own in shown))
        self.assertTrue(any("contribution_force" in own.get("text/plain", "") for own in shown))
        self.assertTrue((self.folder / "wear.onnx").is_file())

    def test_pages(self):
        self.csv_of(cuts(rows=40))
        self.csv_of(cuts(rows=40, seed=1).drop(columns="wear"), "new_cuts.csv")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        for page in ["README.md", "docs/python.md"]:
            blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
            self.assertTrue(blocks, page)
            names = {}
            # under_mpirun.py covers the script for mpi4py.
            for block in (block for block in blocks if "mpi4py" not in block):
                with self.subTest(block), contextlib.redirect_stdout(None):
                    exec(block, names)


if __name__ == "__main__":
    unittest.main()
