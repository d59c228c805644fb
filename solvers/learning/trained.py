"""The base of pricers that run a trained network."""

from abc import abstractmethod
from pathlib import Path
from typing import Any

lazy import torch
lazy from torch import nn

from suite.instances.errors import InputError, unknown
from suite.solvers.base import Pricer
from suite.solvers.learning.models import SHIPPED, read_origin, read_tensors

UNTRAINED = "untrained"
_SEED = "{seed}"


class TrainedPricer(Pricer):
    """Finds and loads the weights. Subclasses import torch lazily, as it takes seconds."""

    learned = True

    model: str | None = None
    """A file from `suite train`, the name of another shipped model, or `untrained`."""
    training_seed: int | None = None
    """Stands for `{seed}` in the name of the model's file."""

    network: Any
    """What `build` gave, with the model's weights."""

    @abstractmethod
    def build(self) -> nn.Module:
        """The network, with fresh weights."""

    def weight_files(self) -> list[Path]:
        if self.training_seed is not None and _SEED not in (self.model or ""):
            raise InputError(
                f"training_seed chooses a model's file, so write model={self.name}-{_SEED}.safetensors too."
            )
        if self.model == UNTRAINED:
            return []
        if self.model is None:
            return [SHIPPED / f"{self.name}.safetensors"]
        if self.model.endswith(".safetensors"):
            name = (
                self.model
                if self.training_seed is None
                else self.model.replace(_SEED, str(self.training_seed))
            )
            if not Path(name).expanduser().is_file():
                raise InputError(f"{name}: there is no such model file; `suite train` writes one.")
            return [Path(name).expanduser()]
        shipped = {file.stem.removeprefix(f"{self.name}."): file for file in SHIPPED.glob(f"{self.name}.*.*")}
        if self.model not in shipped:
            raise unknown(f"{self.name} model", self.model, [*sorted(shipped), UNTRAINED, "FILE.safetensors"])
        return [shipped[self.model]]

    def trained_on(self) -> list[str]:
        hashes: list[str] = []
        for file in self.weight_files():
            origin = read_origin(file)
            if origin.solver != self.name:
                raise InputError(f"{file} is a model for {origin.solver}, not for {self.name}.")
            hashes += origin.instances
        return hashes

    def load(self) -> None:
        self.trained_on()  # refuses another solver's model
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            self.network = self.build().eval().requires_grad_(False)
        for file in self.weight_files():
            tensors = {key: torch.from_numpy(array) for key, array in read_tensors(file).items()}
            if not all(tensor.isfinite().all() for tensor in tensors.values()):
                raise InputError(f"Some weights in {file} are not finite; train it again.")
            try:
                self.network.load_state_dict(tensors)
            except RuntimeError:
                raise InputError(f"The weights in {file} do not fit {self.name}; train it again.") from None
