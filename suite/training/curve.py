"""The learning curve of a trained model, as a picture."""

from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from suite.instances.storage import write_atomically
from suite.solvers.learning.models import Origin


def write_curve(origin: Origin, path: Path) -> None:
    """The validation score above the loss, by round, as SVG."""
    figure = Figure(figsize=(6, 4.5), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    scores = {point.round: point.iterations for point in origin.curve if point.iterations is not None}
    losses = {point.round: point.loss for point in origin.curve if point.loss is not None}
    top.plot(list(scores), list(scores.values()), marker="o", markersize=4)
    best = scores[origin.chosen_round]
    top.plot(origin.chosen_round, best, "*", markersize=13, label=f"kept: {best:.1f} iterations")
    top.legend(frameon=False)
    top.set(ylabel="Iterations to target, validation", ylim=(0, None))
    top.set_title(origin.command, size=8, parse_math=False)
    bottom.plot(list(losses), list(losses.values()))
    bottom.set(xlabel="Round", ylabel="Training loss")
    bottom.xaxis.set_major_locator(MaxNLocator(integer=True))
    content = BytesIO()
    figure.savefig(content, format="svg", metadata={"Date": None})
    write_atomically(path, content.getvalue())
