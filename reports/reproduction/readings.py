"""The two ways in which `rl` can turn its clues into a set, both of which a reproduction reports."""

from dataclasses import dataclass

MODEL_SIZES = ("small", "medium", "large")
"""The models of Figure 4a, by the size of the random networks that they were trained on."""


@dataclass(frozen=True)
class Reading:
    """One reading of the paper's section III-E."""

    title: str
    setting: str

    def solver(self, model: str = "") -> str:
        """Its label, with the default model or one of `MODEL_SIZES`."""
        return f"rl:model={model}{self.setting}" if model else f"rl{self.setting}"


LITERAL = Reading("greedy search", ":search=greedy")
"""The paper says that it selects the set greedily."""
LOCAL = Reading("local search", "")
"""Its eq. 10 asks for the heaviest set under the clues, and local search comes nearer to that."""
READINGS = (LITERAL, LOCAL)


def rl_solvers(*models: str) -> list[str]:
    """The labels of both readings, with each of these models or else the default one."""
    return [reading.solver(model) for model in models or [""] for reading in READINGS]
