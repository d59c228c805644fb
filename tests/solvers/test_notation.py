import pytest

from suite.instances import InputError
from suite.solvers.plugins.notation import Item, parse


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("a, b,,c", [Item("a"), Item("b"), Item("c")]),
        ("a:x=1,y-z=2,b", [Item("a", parameters={"x": "1", "y_z": "2"}), Item("b")]),
        ("a+exact:x=1", [Item("a", parameters={"x": "1"}, exact=True)]),
        ("m.py:Class:x=+exact,b", [Item("m.py", "Class", {"x": ""}, True), Item("b")]),
        ("a:x=k=v", [Item("a", parameters={"x": "k=v"})]),
    ],
)
def test_names_classes_and_parameters(text, items):
    assert parse(text) == items


@pytest.mark.parametrize("text", ["a:x=1:x=2", "a:Class", "m.py:A:B", ":A", "m.py:x=1:A"])
def test_a_malformed_entry_is_refused(text):
    with pytest.raises(InputError, match="key=value"):
        parse(text)


@pytest.mark.parametrize(
    "path", ["a,b/m.py", "12:30/m.py", "lr=0.1,bs=3/m.py", "c+exact/m.py", "x.py,y.py", "my, own.safetensors"]
)
def test_the_path_of_a_file_may_hold_any_separator(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).touch()
    assert parse(f"greedy,{path}:k=1+exact,mwis") == [
        Item("greedy"),
        Item(path, parameters={"k": "1"}, exact=True),
        Item("mwis"),
    ]
    assert parse(f"rl:model={path}:k=1,mwis") == [
        Item("rl", parameters={"model": path, "k": "1"}),
        Item("mwis"),
    ]
