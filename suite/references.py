"""The reference that an instance is scored against: that of its split, one that is checked, or a new one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from suite.harness.protocol import WIDE_GAP
from suite.harness.store import Results
from suite.instances import TOLERANCE, Case, Instance, Reference, Solution, manifests, verify
from suite.progress import Display
lazy from suite.solvers import best_solution

_GAP = 0.001
SEARCH_SECONDS = 60.0


class _Decided(Exception):
    """Ends a search that has shown what it was for."""


def with_references(cases: Sequence[Case], results: Results, display: Display) -> tuple[list[Case], set[str]]:
    """The cases, each with a reference, and the content hashes of those whose reference is unconfirmed.

    A supplied reference that a verified solution or a proven bound contradicts is replaced. One whose
    objective could be neither reached nor ruled out in the time is kept, as unconfirmed. Otherwise, a bound
    that could not be confirmed to 0.1% gives way to the one that was proven.
    """
    settled, unconfirmed = [], set()
    for place, case in enumerate(cases, start=1):
        instance, reference = case.instance, case.reference
        which = f"{instance.name} ({place} of {len(cases)})"
        if reference and (instance.content_hash, reference) not in _released():
            display.doing(f"Checking the reference of {which}")
            found = results.reference(instance, partial(_evidence, supplied=reference), checks=reference)
            if contradiction := _contradiction(reference, found):
                display.warn(f"The reference of {instance.name} is wrong, and is not used: {contradiction}.")
                reference = None
            elif not _reaches(found, reference):
                unconfirmed.add(instance.content_hash)
                display.warn(
                    f"The reference of {instance.name}, {reference.objective:.7g}, is used unconfirmed: "
                    f"the optimum is between {found.objective:.7g} and {found.upper_bound:.7g}."
                )
            elif found.upper_bound > reference.upper_bound * (1 + _GAP + TOLERANCE):
                display.warn(
                    f"The upper bound of {instance.name}, {reference.upper_bound:.7g}, could not be "
                    f"confirmed, so the proven {found.upper_bound:.7g} is used."
                )
                reference = replace(reference, upper_bound=found.upper_bound)
        if reference is None:
            display.doing(f"Finding a reference for {which}")
            reference = results.reference(instance, proven_reference)
        if reference.gap > WIDE_GAP and (instance.content_hash, reference) not in _released():
            display.warn(
                f"The optimum of {instance.name} may be up to {reference.gap:.1%} above its reference, "
                f"{reference.objective:.7g}, which the scores are measured against."
            )
        settled.append(replace(case, reference=reference))
    return settled, unconfirmed


def with_known_references(cases: Sequence[Case], results: Results) -> list[Case]:
    """The cases with the references that need no search. One that is yet to be found is 0."""
    return [
        replace(case, reference=case.reference or results.stored_reference(case.instance) or Reference(0, 0))
        for case in cases
    ]


def proven_reference(instance: Instance) -> Reference:
    """The best objective that `clique-cg` verifies within a minute, or a gap of 0.1%, with its bound."""
    return search(instance, _GAP, SEARCH_SECONDS)


def _evidence(instance: Instance, supplied: Reference) -> Reference:
    """A verified objective and a proven bound, as close as it takes to judge the supplied ones."""

    def decided(found: Reference) -> bool:
        bound_holds = found.upper_bound <= supplied.upper_bound * (1 + TOLERANCE) or found.gap <= _GAP
        return bool(_contradiction(supplied, found)) or (_reaches(found, supplied) and bound_holds)

    return search(instance, 0.0, SEARCH_SECONDS, decided)


def search(
    instance: Instance,
    gap: float,
    seconds: float,
    enough: Callable[[Reference], bool] = lambda found: False,
    seed: int = 0,
) -> Reference:
    """What `clique-cg` has verified and proven at the gap, at the time limit, or once that is `enough`."""
    latest: list[Solution] = []

    def on_progress(solution: Solution) -> None:
        latest[:] = [solution]
        if enough(_interval(solution)):
            raise _Decided

    instance = replace(instance)  # A copy takes the conflict graph, which may be 200 MB, with it.
    with suppress(_Decided):
        return _interval(best_solution(instance, gap, seconds, on_progress, seed))
    verify(instance, latest[0])
    return _interval(latest[0])


def _interval(solution: Solution) -> Reference:
    assert solution.upper_bound is not None
    return Reference(float(solution.objective), float(max(solution.upper_bound, solution.objective)))


def _contradiction(supplied: Reference, found: Reference) -> str:
    if supplied.objective > found.upper_bound * (1 + TOLERANCE):
        return (
            f"its objective is {supplied.objective:.7g}, but the optimum is at most {found.upper_bound:.7g}"
        )
    if found.objective > supplied.upper_bound * (1 + TOLERANCE):
        return f"its upper bound is {supplied.upper_bound:.7g}, but a schedule gives {found.objective:.7g}"
    return ""


def _reaches(found: Reference, supplied: Reference) -> bool:
    return found.objective >= supplied.objective * (1 - TOLERANCE)


@cache
def _released() -> set[tuple[str, Reference]]:
    return {(entry.content_hash, entry.reference) for manifest in manifests() for entry in manifest.entries}
