"""A report page."""

import html
import pathlib
import re
from collections.abc import Iterable

from ._data import Path


class Report:
    """One page of text and figures, which a notebook shows.

    `page` is its HTML, and `figures` has each figure's SVG by its file name.
    """

    def __init__(self, page: str, figures: Iterable[tuple[str, str]]) -> None:
        self.page = page
        self.figures = dict(figures)

    def save(self, folder: Path) -> None:
        """Writes report.html and figures/*.svg into the folder, which is made if need be."""
        figures = pathlib.Path(folder, "figures")
        figures.mkdir(parents=True, exist_ok=True)
        pathlib.Path(folder, "report.html").write_text(self.page, encoding="utf-8")
        for name, figure in self.figures.items():
            (figures / name).write_text(figure, encoding="utf-8")

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles apart from the notebook's.
        style = "width:100%;height:700px;border:0;resize:vertical"
        # The figures' files do not exist there.
        page = html.escape(re.sub(r"<a href='figures/[^<]*</a>", "", self.page))
        return f'<iframe sandbox title="wearcast report" style="{style}" srcdoc="{page}"></iframe>'


def report_of(texts: tuple[str, list[tuple[str, str]]]) -> Report | None:
    return Report(*texts) if texts[0] else None


class Reported:
    """A result that prints as the program's summary, and shows in a notebook as its report."""

    summary: str
    report: Report | None

    def __repr__(self) -> str:
        return self.summary.strip("\n")

    def _repr_html_(self) -> str | None:
        return None if self.report is None else self.report._repr_html_()
