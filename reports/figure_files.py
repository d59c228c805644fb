"""Charts as SVG and PDF, at the size of one column of a paper."""

import math
from io import BytesIO
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from suite.instances.errors import counted
from suite.instances.storage import FileKind, write_atomically
from suite.reports.charts import Chart
from suite.reports.styles import MARKERS, Style

_SETTINGS: dict = {
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.hashsalt": "linksched",
    "text.parse_math": False,
    "text.usetex": False,
}
_MASTER = "#c9ced6"


def _is_figure(content: bytes) -> bool:
    """Matplotlib signs what it writes, and dates it too unless told not to, as we do."""
    return b"Matplotlib v" in content and b"<dc:date>" not in content and b"/CreationDate" not in content


_FIGURE = FileKind("a figure", _is_figure)


def write_figure(chart: Chart, stem: Path, styles: dict[str, Style]) -> None:
    """Writes `stem` with the endings .svg and .pdf."""
    with matplotlib.rc_context(_SETTINGS):
        rows = len(chart.series)
        with_legend = 2.3 + 0.14 * math.ceil(rows / _legend_columns(chart))
        height = with_legend if chart.kind in ("steps", "points") else max(0.7 + 0.24 * rows, 1.8)
        figure = Figure(figsize=(3.5, height), layout="constrained")
        axes = figure.add_subplot(xlabel=chart.x.label)
        {"histogram": _histogram, "stack": _stack}.get(chart.kind, _lines)(axes, chart, styles)
        for ending, undated in (("svg", {"Date": None}), ("pdf", {"CreationDate": None})):
            _FIGURE.require_replaceable(Path(f"{stem}.{ending}"))
            content = BytesIO()
            figure.savefig(content, format=ending, metadata=undated)
            figure.set_layout_engine("none")
            write_atomically(f"{stem}.{ending}", content.getvalue())


def _lines(axes: Axes, chart: Chart, styles: dict[str, Style]) -> None:
    steps, lines = chart.kind == "steps", []
    for series in chart.series:
        style = styles[series.solver]
        band = series.x[: len(series.low)], series.low, series.high
        axes.fill_between(*band, step="post" if steps else None, color=style.light, alpha=0.1, linewidth=0)
        lines += axes.plot(
            series.x,
            series.y,
            color=style.light,
            linewidth=1,
            linestyle=(0, style.dashes) if style.dashes else "-",
            drawstyle="steps-post" if steps else "default",
            marker=MARKERS[style.marker][0],
            markersize=3.5,
            markevery=[len(series.x) // 2, -1] if steps else None,
        )
    for k, (label, level) in enumerate(chart.rules):
        axes.axhline(level, color="#777777", linewidth=0.6, linestyle=":")
        x, side = (1, "right") if k == 2 else (0.01, "left")
        axes.text(x, level, label, transform=axes.get_yaxis_transform(), ha=side, va="bottom", size=6)
    axes.set(ylabel=chart.y.label, xscale="log" if chart.x.log else "linear")
    axes.set(yscale="log" if chart.y.log else "linear")
    for axis, wanted in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
        if wanted.log:
            low, high = axis.get_view_interval()
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
            axis.set_minor_formatter(NullFormatter())
        if wanted.ticks:
            axis.set_ticks(wanted.ticks)
        axis.set_major_formatter("{x:g}")
    names = [series.solver for series in chart.series]
    settings: dict = {"frameon": False, "fontsize": 7, "columnspacing": 1}
    axes.figure.legend(lines, names, loc="outside upper center", ncols=_legend_columns(chart), **settings)


def _legend_columns(chart: Chart) -> int:
    """As many as fit the figure's width."""
    longest = max(len(series.solver) for series in chart.series)
    return 4 if longest < 10 else 2 if longest < 25 else 1


def _histogram(axes: Axes, chart: Chart, styles: dict[str, Style]) -> None:
    tallest = max(max(series.y) for series in chart.series)
    for row, series in enumerate(chart.series):
        base = -1.15 * tallest * row
        tops = [base + amount for amount in series.y]
        axes.stairs(tops, series.x, baseline=base, fill=True, color=styles[series.solver].light)
        axes.axhline(base, color=_MASTER, linewidth=0.5)
    axes.axvline(0, color="#777777", linewidth=0.6, linestyle=":")
    if len(chart.series) == 1:
        axes.set_ylabel(chart.y.label)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        middles = [tallest * (0.4 - 1.15 * row) for row in range(len(chart.series))]
        axes.set_yticks(middles, [series.solver for series in chart.series])
        axes.set_title(f"Tallest bar: {counted(int(tallest), 'instance')}", loc="right", size=7)


def _stack(axes: Axes, chart: Chart, styles: dict[str, Style]) -> None:
    names, rows = [series.solver for series in chart.series], range(len(chart.series))
    master, pricer = zip(*(series.y for series in chart.series), strict=True)
    axes.barh(rows, master, color=_MASTER)
    axes.barh(rows, pricer, left=master, color=[styles[name].light for name in names])
    axes.set_yticks(rows, names)
    axes.invert_yaxis()
    axes.set_title("The master in grey, the pricer in colour", loc="right", size=7)
