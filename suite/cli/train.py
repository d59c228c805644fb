"""`suite train`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

lazy from suite.solvers.learning.workers import WorkerDied
lazy from suite.training.rounds import train as trained

_SPLIT = "Learn from the -train streams of these splits.  [default: those of the shipped model]"
_ROUNDS = "How long to train.  [default: as for the shipped model]"


def train(
    solver: Annotated[str, Argument(metavar="SOLVER", help="Such as gnn, or rl:duals=false.")],
    split: Annotated[str | None, Option(metavar="NAME,NAME", help=_SPLIT)] = None,
    instances: Annotated[Path | None, Option(metavar="PATH", help="Your own: a file or a folder.")] = None,
    seed: Annotated[int, Option(metavar="N", help="Fixes every random choice.")] = 0,
    rounds: Annotated[int | None, Option(metavar="N", help=_ROUNDS)] = None,
    validation: Annotated[
        int | None, Option(metavar="N", help="Instances to select by.  [default: 24]")
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="[default: SOLVER.safetensors]")] = None,
    device: Annotated[str | None, Option(metavar="NAME", help="[default: cuda if present, or cpu]")] = None,
    jobs: Annotated[int | None, Option(metavar="N", help="Workers.  [default: one per core]")] = None,
) -> None:
    """Train a learned pricer. After an interruption, the same command carries on."""
    try:
        model = trained(
            solver,
            split,
            instances=instances,
            seed=seed,
            rounds=rounds,
            validation=validation,
            out=out,
            device=device,
            jobs=jobs,
        )
    except KeyboardInterrupt:  # first, as the next clause would go back into an interrupted import
        print("\nInterrupted. The same command carries on from the last checkpoint.", file=sys.stderr)
        raise Exit(130) from None
    except WorkerDied as problem:
        print(problem, file=sys.stderr)
        raise Exit(1) from None
    first, kept = model.origin.curve[0], model.origin.curve[model.origin.chosen_round]
    print(
        f"Kept round {kept.round}: {kept.iterations:.1f} iterations to target on the validation instances, "
        f"against {first.iterations:.1f} untrained.\nModel: {model.path}\nLearning curve: {model.curve}\n"
        f"Run it: suite run --solvers {shlex.quote(str(model.path))},mwis --split random-medium"
    )
