from pathlib import Path

import pytest

from prodsys import files
from prodsys.errors import InputError, Source
from prodsys.language.layers import USE_DEPTH_LIMIT, merge, read_source


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(**texts):
    for name, text in texts.items():
        path = Path(name.replace("__", "/") + ".rules")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")


def merged(text, problem=None, *overrides):
    return [each.span.text for each in merge(Source("main.rules", text), problem, overrides).declarations]


def test_a_name_is_replaced_in_place_and_in_its_own_namespace():
    write(base="const A = 1 const B = 2 rule A heuristic A = 0")
    assert merged('def A = 3 use "base.rules"') == ["def A = 3", "const B = 2", "rule A", "heuristic A = 0"]


def test_some_declarations_replace_and_some_accumulate():
    text = "start x = 1 start x = 2 goal a deadend a problem p start x = 3 start x = 4 deadend b problem q goal c"
    assert merged(text, "p", "goal d") == ["start x = 3", "start x = 4", "goal d", "deadend a", "deadend b"]
    assert merge(Source("main", text)).problems == ("p", "q")


def test_a_diamond_adds_its_base_once():
    write(base="const N = 1 invariant a problem p", left='use "base.rules" const N = 2', right='use "./base.rules"')
    assert merged('use "left.rules" use "right.rules"') == ["const N = 2", "invariant a"]
    assert merge(Source("main", 'use "base.rules"')).problems == ()


def test_use_looks_beside_the_file_and_then_in_the_bundle():
    write(sub__main='use "grid.rules" use "jugs.rules"', sub__grid="const mine = 1", grid="const wrong = 1")
    assert [each.name.name for each in merge(read_source("sub/main.rules")).declarations[:2]] == ["mine", "Jug"]


def test_a_circle_is_named():
    write(a='use "b.rules"', b='use "c.rules"', c='use "b.rules"')
    with pytest.raises(InputError, match=r"`b\.rules` uses `c\.rules` uses `b\.rules`"):
        merge(read_source("a.rules"))


def test_use_depth_limit():
    write(**{f"f{n}": f'use "f{n + 1}.rules"' for n in range(USE_DEPTH_LIMIT)}, **{f"f{USE_DEPTH_LIMIT}": "goal a"})
    assert len(merge(read_source("f1.rules")).declarations) == 1
    with pytest.raises(InputError, match="limit"):
        merge(read_source("f0.rules"))


def test_set_keeps_the_kind_and_the_heading():
    text = "type T = {A} const t[T] = [1] def f(x) = x heuristic h = 0 const start = 1"
    overrides = ["T = {B}", "t=[2]", "const t = [3]", "f ＝ 4", "h=5", "start=6"]
    found = merge(Source("main", text), None, overrides).declarations
    assert [(d.keyword, len(d.indices), len(d.parameters), d.value.span.text) for d in found] == [
        ("type", 0, 0, "{B}"),
        ("const", 1, 0, "[3]"),
        ("def", 0, 1, "4"),
        ("heuristic", 0, 0, "5"),
        ("const", 0, 0, "6"),
    ]


@pytest.mark.parametrize(
    ("problem", "override", "message"),
    [
        (None, "sizes=3", "did you mean `size`"),
        (None, "other=3", '--set "const other=3"'),
        (None, "x=3", "state variable"),
        (None, "size=", "expected a value"),
        (None, "size=1,other=2", "its own `--set`"),
        (None, "size", "takes a name"),
        (None, "size[1]=2", "takes a name"),
        (None, "problem hard", "--problem"),
        ("herd", "size=1", "did you mean `hard`"),
    ],
)
def test_bad_layers(problem, override, message):
    with pytest.raises(InputError, match=message):
        merged("const size = 1 state x: bool problem hard", problem, override)


def test_bundled_names(tmp_path, monkeypatch):
    write(bundle__top="", bundle__a__one="", bundle__a__two="", bundle__b__two="")
    monkeypatch.setattr(files, "RULESETS", tmp_path / "bundle")
    for name, path in {"top": "top", "top.rules": "top", "one": "a/one", "b/two": "b/two"}.items():
        assert Path(read_source(name).name) == files.RULESETS / f"{path}.rules"
    with pytest.raises(InputError, match="`a/two` or `b/two`"):
        read_source("two")
    with pytest.raises(InputError, match="did you mean `top`"):
        read_source("tops")
    write(top="goal a")
    assert read_source("top.rules").text == "goal a"
