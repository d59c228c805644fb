"""A standalone page for one solved network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from suite.instances.errors import counted
from suite.instances.instance import Instance
from suite.instances.solution import TOLERANCE, Solution
from suite.instances.wording import gap_in_words, radio_lines, sizes, weights_are_loads, whether_loads_fit
from suite.reports.drawing import Drawing, draw, worst_pairs
from suite.reports.html import render
lazy from suite.solvers.frames.tdma import Frame

_BOTTLENECKS_LISTED = 10
_POOR_FRAME = 0.85


@dataclass(frozen=True)
class _Headline:
    name: str
    value: str
    meaning: str


@dataclass(frozen=True)
class _Bottleneck:
    label: str
    name: str
    share: float
    rate: float


def solution_page(
    instance: Instance,
    solution: Solution,
    bottlenecks: Sequence[tuple[int, float]] = (),
    notes: Sequence[str] = (),
    *,
    frame: Frame | None = None,
    asked_gap: float | None = None,
    interrupted: bool = False,
) -> str:
    """HTML with the network, its routes, its schedule and its frame. It needs no network connection.

    `bottlenecks` are pairs of a link index and its share of the total price. The page warns if the search was
    `interrupted`, or did not prove `asked_gap`.
    """
    drawing = draw(instance, solution, bottlenecks=bottlenecks, frame=frame)
    worst = worst_pairs(instance, bottlenecks)
    listed, others = worst[:_BOTTLENECKS_LISTED], worst[_BOTTLENECKS_LISTED:]
    return render(
        "solution.html",
        title=instance.name,
        sizes=sizes(instance),
        headlines=_headlines(instance, solution, frame, weights_are_loads(notes)),
        cautions=_cautions(solution, frame, asked_gap, interrupted),
        radio=[*radio_lines(instance), *_rate_lines(instance)],
        notes=notes,
        drawing=drawing,
        bottlenecks=[_bottleneck(instance, drawing, link, share) for link, share in listed],
        other_shares=[share for _, share in others],
        styles={},
    )


def _headlines(
    instance: Instance, solution: Solution, frame: Frame | None, are_loads: bool
) -> list[_Headline]:
    is_weighted = are_loads or bool((instance.demand_weights != 1).any())
    unit = "Mbit/s"
    if is_weighted:
        unit = "times the loads" if are_loads else "times the weights"

    def headline(name: str, objective: float, bound: float | None, more: str = "") -> _Headline:
        meaning = whether_loads_fit(objective, bound, are_loads) if is_weighted else "For each demand"
        return _Headline(name, f"{objective:.6g} {unit}", f"{meaning}. {more}")

    objective, bound = solution.objective, solution.upper_bound
    headlines = [headline("Ideal schedule" if frame else "Throughput", objective, bound)]
    if frame:
        rate = frame.solution.objective  # It is also the bound on what this frame carries.
        kept = f"That is {rate / objective:.1%} of the ideal schedule." if objective > 0 else ""
        headlines.insert(0, headline(f"Frame of {counted(len(frame.slots), 'slot')}", rate, rate, kept))
    if bound is not None and solution.gap is not None:
        name, meaning = "Proven bound", "No schedule does better, by a proof that suite verify can check."
        if solution.duals is None:
            name, meaning = "Claimed bound", "It comes with no proof, and was not checked."
        meaning += f" The gap is {gap_in_words(solution.gap)}."
        headlines.append(_Headline(name, f"{bound:.6g} {unit}", meaning))
    return headlines


def _rate_lines(instance: Instance) -> list[str]:
    """Where the rates of the radio links come from, with the settings that bear on them."""
    radio, edges = instance.radio, instance.edges
    stated = ~np.isnan(edges.capacities[~edges.wired])
    if len(stated) and stated.all() and radio.interference != "sinr":
        return ["Each link has the rate that is listed for it."]
    rates = f"Shannon's formula over {radio.bandwidth_mhz:g} MHz"
    if radio.rates:
        rates = "a table: " + ", ".join(f"{rate:g} Mbit/s at {snr:g} dB" for snr, rate in radio.rates)
    lines = [
        f"The power is {radio.power_mw:g} mW, the path-loss exponent {radio.path_loss_exponent:g}, and the "
        f"signal-to-noise ratio at the end of the range {radio.edge_snr_db:g} dB.",
        f"Rates are from {rates}.",
    ]
    if stated.any():
        lines.append(f"A link's listed rate {'caps' if radio.interference == 'sinr' else 'replaces'} that.")
    return lines


def _cautions(
    solution: Solution, frame: Frame | None, asked_gap: float | None, interrupted: bool
) -> list[str]:
    cautions, gap = [], solution.gap
    if asked_gap is not None and (gap is None or gap > max(asked_gap, TOLERANCE)):
        cause = "The search was interrupted" if interrupted else "The time ran out"
        advice = "Let it run longer" if interrupted else "Raise --time-limit"
        cautions.append(
            f"{cause} before the gap of {100 * asked_gap:.3g}% was reached: it is {gap_in_words(gap)}. "
            f"The schedule is valid, but a better one may exist, with other bottlenecks. {advice}."
        )
    elif interrupted:
        cautions.append("The search was interrupted, and this is the best that it had found.")
    if frame and frame.solution.objective <= 0:
        cautions.append("The frame leaves a demand with no throughput, so do not deploy it. Raise --slots.")
    elif frame and frame.timed_out and frame.solution.objective < _POOR_FRAME * solution.objective:
        cautions.append(
            "The time ran out while the frame was being made. Raise --time-limit for a better one."
        )
    return cautions


def _bottleneck(instance: Instance, drawing: Drawing, link: int, share: float) -> _Bottleneck:
    label, name = (
        " \N{RIGHTWARDS ARROW} ".join(names[node] for node in instance.links[link])
        for names in (drawing.labels or drawing.names, drawing.names)
    )
    return _Bottleneck(label, name, share, instance.capacities[link])
