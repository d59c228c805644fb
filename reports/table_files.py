"""Tables as CSV, Markdown and LaTeX. In each, a user's text stays text."""

import csv
import io
import re
from dataclasses import replace
from itertools import compress, groupby
from pathlib import Path

import pandas as pd

from suite.instances.storage import FileKind, write_atomically
from suite.reports.facts import REFERENCES, Facts
from suite.reports.tables import MISS, Cell, Table

_RANGES = "Ranges are 95% bootstrap intervals over instances."
_LONGEST_LINE = 60
_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_LATEX = {letter: f"\\{letter}" for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "[": "{[}",
    "*": "{*}",
    MISS: r"$^\dagger$",
    "±": r"$\pm$",
    "÷": r"$\div$",
    "\N{EN DASH}": r"\textendash{}",
    "“": "``",
    "”": "''",
} | {letter: letter for letter in "àáâäåçèéêëìíîïñòóôöøùúûüßÀÁÄÅÇÉÑÖØÜ"}  # fmt: skip

_LATEX_HEAD = r"% Needs \usepackage{booktabs,graphicx}"


def _require_replaceable(stem: Path) -> None:
    """Only the LaTeX file has a mark of ours, so it vouches for the two beside it."""
    latex = FileKind("a table", lambda content: content.startswith(_LATEX_HEAD.encode()))
    beside = FileKind("a table", lambda _: latex.matches(Path(f"{stem}.tex")))
    for ending, kind in (("tex", latex), ("csv", beside), ("md", beside)):
        kind.require_replaceable(Path(f"{stem}.{ending}"))


def write_table(table: Table, stem: Path, facts: Facts) -> None:
    """Writes `stem` with the endings .csv, .md and .tex."""
    conditions = " ".join(f"{name}: {value}." for name, value in facts)
    ranges = _RANGES if any(cell.interval and cell.detail for row in table.rows for cell in row.cells) else ""
    caption = " ".join(filter(None, (f"{table.title}.", table.note, ranges, table.footnote, conditions)))
    _require_replaceable(stem)
    write_atomically(f"{stem}.tex", _latex(table, caption, stem.name))
    # A CSV file has no caption, so what casts doubt on its figures gets a column.
    doubts = {name: value for name, value in facts if name == REFERENCES}
    write_atomically(f"{stem}.csv", frame_csv(_frame(table).assign(**doubts)))
    write_atomically(f"{stem}.md", _markdown(table, caption))


def frame_csv(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    texts = {name: frame[name].map(_as_text) for name in frame if frame[name].dtype.kind == "O"}
    return frame.assign(**texts).rename(columns=_as_text).to_csv(index=False, lineterminator="\r\n")


def csv_cell(value: object) -> str:
    """One cell, as `frame_csv` writes it."""
    line = io.StringIO()
    csv.writer(line).writerow([_as_text(value), ""])
    return line.getvalue().removesuffix(",\r\n")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA) else value


def _frame(table: Table) -> pd.DataFrame:
    fields: dict[str, list] = {}
    if any(row.section for row in table.rows):
        fields["Score"] = [row.section for row in table.rows]
    for k, column in enumerate(table.columns):
        cells, heading = [row.cells[k] for row in table.rows], column.heading
        fields[heading] = [c.value if column.numeric else None if c.text == "-" else c.text for c in cells]
        if any(cell.interval for cell in cells):
            for end, name in enumerate(("low", "high")):
                fields[f"{heading} {name}"] = [cell.interval and cell.interval[end] for cell in cells]
        if table.has_misses(k):
            fields[f"{heading} misses"] = [cell.misses for cell in cells]
        if any(cell.deviation is not None for cell in cells):
            fields[f"{heading} deviation"] = [cell.deviation for cell in cells]
        if any(cell.detail and not cell.interval for cell in cells):
            fields[f"{heading} note"] = [cell.detail for cell in cells]
    tidy = {
        name: [float(f"{v:.7g}") if isinstance(v, float) else v for v in own] for name, own in fields.items()
    }
    return pd.DataFrame(tidy, dtype=object)


def _markdown(table: Table, caption: str) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", " ".join(text.split()))

    def cell(found: Cell) -> str:
        text = f"**{escaped(found.text)}**" if found.best else escaped(found.text)
        text += MISS if found.misses else ""
        return f"{text} ({escaped(found.detail)})" if found.detail else text

    lines = [
        [escaped(column.heading) for column in table.columns],
        ["---:" if column.numeric else ":---" for column in table.columns],
    ]
    for section, rows in groupby(table.rows, lambda row: row.section):
        if section:
            lines.append([f"*{escaped(section)}*", *("" for _ in table.columns[1:])])
        lines += [[cell(found) for found in row.cells] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{escaped(caption)}\n"


def _latex(table: Table, caption: str, label: str) -> str:
    def escaped(text: str) -> str:
        # Plain pdflatex stops at a letter that it has no font for, so such a letter is given by its number.
        letters = "".join(
            _LATEX.get(letter, letter if " " <= letter <= "~" else f"{{[}}U+{ord(letter):04X}]")
            for letter in " ".join(text.split())
        )
        return re.sub("-(?=-)", "-{}", letters)  # Two hyphens would be set as a dash.

    def stacked(main: str, small: str, side: str) -> str:
        lines = rf"{main}\\[-2pt]{{\scriptsize {escaped(small)}}}"
        return rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{lines}\end{{tabular}}" if small else main

    def cell(found: Cell, side: str) -> str:
        text = escaped(found.text)
        mark = rf"\rlap{{{escaped(MISS)}}}" if found.misses else ""
        return stacked((rf"\textbf{{{text}}}" if found.best else text) + mark, found.detail, side)

    table = _without_minor_columns(table)
    sides = ["r" if column.numeric else "l" for column in table.columns]
    longest = [max((len(row.cells[k].text) for row in table.rows), default=0) for k in range(len(sides))]
    layout = [
        r"p{0.36\linewidth}" if n > _LONGEST_LINE else side for n, side in zip(longest, sides, strict=True)
    ]
    head = [stacked(escaped(c.title), c.unit, side) for c, side in zip(table.columns, sides, strict=True)]
    rows = []
    for section, own in groupby(table.rows, lambda row: row.section):
        rows.append(r"\midrule")
        if section:
            rows.append(rf"\multicolumn{{{len(sides)}}}{{l}}{{\emph{{{escaped(section)}}}}} \\")
        rows += [" & ".join(map(cell, row.cells, sides, strict=True)) + r" \\" for row in own]
    lines = [
        _LATEX_HEAD,
        r"\begin{table*}\centering",
        rf"\caption{{{escaped(caption)}}}\label{{tab:{label}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(layout)}}}\toprule",
        " & ".join(head) + r" \\",
        *rows,
        r"\bottomrule\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _without_minor_columns(table: Table) -> Table:
    """With them, a table would be shrunk to a page's width until it cannot be read."""
    kept = [not column.minor for column in table.columns]
    rows = [replace(row, cells=list(compress(row.cells, kept))) for row in table.rows]
    return replace(table, columns=list(compress(table.columns, kept)), rows=rows)
