from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
import pytest
from pydantic import Field
from safetensors.numpy import save_file

from suite.instances import InputError
from suite.solvers import Pricer
from suite.solvers.plugins.choices import choose
from suite.solvers.plugins.parameters import label, parameter_types, settings


class Tunable(Pricer):
    name: str = "tunable"
    kicks: Annotated[int, Field(ge=1)] = 5
    rate: float = 0.5
    fill: bool = True
    depth: Literal[1, 2] = 1
    model: Path | None = None
    patience: int | None = 3
    shared: ClassVar[int] = 1
    history: list = ()
    _hidden: int = 0
    plain = 1

    def propose(self, state):
        return []


def test_parameters_are_the_annotated_attributes_with_plain_defaults():
    assert list(parameter_types(Tunable)) == ["kicks", "rate", "fill", "depth", "model", "patience"]


def test_an_annotation_may_name_what_only_a_type_checker_imports():
    class Typed(Tunable):
        network: Module  # noqa: F821
        layers: Count = 2  # noqa: F821
        note: "any words at all" = ()  # noqa: F722
        mode: Literal["a", "b"] = "a"
        fixed: ClassVar[int] = 1

    types = parameter_types(Typed)
    assert list(types) == [*parameter_types(Tunable), "layers", "mode"]
    assert (types["layers"], types["mode"]) == (int, Literal["a", "b"])


def test_text_takes_each_parameters_type_and_a_label_gives_the_setting_back():
    text = {"kicks": "7", "rate": "1e-3", "fill": "No", "depth": "2", "model": "a/b", "patience": "none"}
    typed = settings(Tunable, text)
    assert typed == {
        "kicks": 7,
        "rate": 0.001,
        "fill": False,
        "depth": 2,
        "model": Path("a/b"),
        "patience": None,
    }
    (choice,) = choose(label("greedy", typed, exact=True))
    assert choice.exact
    assert settings(Tunable, dict(choice.parameters)) == typed


def test_a_default_however_written_is_no_setting():
    assert settings(Tunable, {"kicks": "5", "rate": ".50", "fill": "true", "model": None}) == {}


@pytest.mark.parametrize(
    "given", [{"kicks": "0"}, {"kicks": "1.5"}, {"fill": "maybe"}, {"depth": "3"}, {"plain": "2"}]
)
def test_a_wrong_parameter_is_named(given):
    with pytest.raises(InputError, match=next(iter(given))):
        settings(Tunable, given)


def test_commas_separate_solvers_and_also_parameters():
    first, second = choose("greedy:a=1,b=2, random,")
    assert (first.parameters, second.source.name) == ((("a", "1"), ("b", "2")), "random")


@pytest.mark.parametrize(
    ("wish", "message"),
    [
        ("gredy", "Did you mean 'greedy'"),
        ("greedy:5", "key=value"),
        ("greedy:a=1:a=2", "once"),
        ("nowhere.py", "no such plugin"),
        (" ", "at least one"),
        ([int], "not a subclass"),
        (Pricer, "lacks the method propose"),
        (Tunable(plain=2), "plain is not a parameter"),
    ],
)
def test_a_wrong_wish_gets_a_message(wish, message):
    with pytest.raises(InputError, match=message):
        choose(wish)


def test_a_model_file_names_its_solver(tmp_path):
    path = tmp_path / "model.safetensors"
    save_file({"w": np.zeros(1)}, path, metadata={"solver": "greedy"})
    (choice,) = choose(str(path))
    assert (choice.source.name, choice.parameters) == ("greedy", (("model", str(path)),))
    path.write_text("not a model")
    with pytest.raises(InputError, match="which solver"):
        choose(path)
