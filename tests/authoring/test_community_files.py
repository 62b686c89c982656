"""The bundled puzzles read their communities' files, and refuse what they do not understand."""

import re

import pytest

import prodsys
from prodsys.errors import Source
from prodsys.files import bundled_rule_sets

PACK = """; A pack. Its title has a full stop.
Level #1
######
#@$ .#
######
Author: A. Nonymous
Title: C#
8#
#@$3-.#
8#

  14#|#@$10_.#|14#   ; one line
"""
SUDOKU = "1..4..1..1..4..1"
RULED = "Grid 01\n1 0 | 0 4\n0 0 | 1 0\n----+----\n0 1 | 0 0\n4 0 | 0 1\n"


def test_a_sokoban_pack():
    assert [prodsys.solve("sokoban", input=PACK, set={"number": n}).cost for n in (1, 2, 3)] == [2, 4, 11]


def test_a_file_that_uses_a_bundled_one_reads_its_input_too():
    assert prodsys.solve(prodsys.loads('use "sokoban"  heuristic none = 0', input=PACK)).cost == 2


@pytest.mark.parametrize(
    "text", [f"{SUDOKU}\n", f"quiz,answer\n{SUDOKU},{'1' * 16}\n", f"# easy\n{SUDOKU} 1.2\n", RULED]
)
def test_a_sudoku(text):
    (start,) = prodsys.load("sudoku", input=text, set={"B": 2}).starts
    assert "".join(map(str, start.grid.values())) == SUDOKU.replace(".", "0")


@pytest.mark.parametrize(
    ("text", "cost"),
    [
        ("....XX.x........\n", None),
        ("01 oooxAAooooooxooo 3\n", 1),
        ("..A..\nXXA..\n.....\n..#..\n", None),
        ("XXA.\n..A.\n....\n", 2),
    ],
)
def test_a_rush_hour_board(text, cost):
    assert prodsys.solve("rush_hour", input=text + "\n").cost == cost


@pytest.mark.parametrize(
    ("kind", "data", "distances"),
    [
        ("EUC_2D", "NODE_COORD_SECTION\n1 0 0\n2 3.0 4e0\n3 -1 1", [5, 1, 5]),
        ("CEIL_2D", "NODE_COORD_SECTION\n1 0 0\n2 3 4\n3 -1 1", [5, 2, 5]),
        ("ATT", "NODE_COORD_SECTION\n1 0 0\n2 30 10\n3 0 10", [10, 4, 10]),
        ("GEO", "NODE_COORD_SECTION\n1 0.00 0.00\n2 0.00 1.30\n3 -1.00 0.00", [167, 112, 201]),
        ("EXPLICIT", "EDGE_WEIGHT_FORMAT : UPPER_ROW\nEDGE_WEIGHT_SECTION\n 7 8\n 9", [7, 8, 9]),
        ("EXPLICIT", "EDGE_WEIGHT_FORMAT: LOWER_DIAG_ROW\nEDGE_WEIGHT_SECTION\n0 7 0 8 9 0", [7, 8, 9]),
    ],
)
def test_a_tsplib_file(kind, data, distances):
    rules = prodsys.load(
        "tsp", input=f"NAME : three\nTYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE : {kind}\n{data}\nEOF\n"
    )
    wanted = Source("test", "[distance[1, 2], distance[3, 1], distance[2, 3]]")
    assert rules.file.evaluate(wanted, rules.model.starts[0]) == distances
    assert prodsys.solve(rules).cost == sum(distances)


@pytest.mark.parametrize(
    ("text", "options", "cost"),
    [
        ("# a remark\n1 2\n2\t3\n", {}, 2),
        ("Source,Target,km\na,b,1.5\nb,c,2\n", {}, 3.5),
        ("1 2 5\n1 2 3\n1 2 4\n2 3 1\n2 3 2\n", {}, 4),
        ('Roads;;;\n"km";"note";"from";"to"\n1,5;old;New York;b\n;;;\n2;;b;c\n', {}, 3.5),
        ("c roads\np sp 3 2\na 1 2 5\na 2 3 6\n", {}, 11),
        ("1 2\n2 3\n", {"source": 3, "target": 1}, None),
        ("1 2\n2 3\n", {"source": 3, "target": 1, "is_directed": False}, 2),
    ],
)
def test_an_edge_list(text, options, cost):
    result = prodsys.solve("graph", input=text, set=options)
    assert (result.cost, result.optimal) == (cost, None if cost is None else "yes")  # its heuristic is 0


def test_a_nonogram():
    result = prodsys.solve("nonogram", input="width 3\nheight 2\n\ncolumns\n2\n0\n1\n\nrows\n1 1\n1\n", count=True)
    assert (result.solutions, "".join(result.states[-1].grid.values())) == (1, "#.##..")


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("sokoban", "; 1\n#####\n#@$x#\n#####\n", 3),
        ("sokoban", "#####\n#@$.#5\n#####\n", 2),
        ("sudoku", f"{'.' * 81}\n{'.' * 80}\n", 2),
        ("sudoku", f"easy\n{'.' * 80}\n", 2),
        ("rush_hour", "....\nXX.A\n..A.\n....\n", 3),
        ("graph", "a b 1\nb c\n", 2),
        ("tsp", "DIMENSION: 2\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 1,5 0\n", 5),
        ("nonogram", "rows\n1\ncolumns\n1,1\n", 4),
    ],
)
def test_bad_input_is_refused_at_its_line(name, text, line):
    with pytest.raises(prodsys.InputError) as caught:
        prodsys.load(name, input=text)
    span = caught.value.diagnostics[0].span
    assert (span.source.name, span.line) == ("<input>", line)


PICTURES = [
    (name, match[1], match[2])
    for name, path in bundled_rule_sets().items()
    if (match := re.search(r'^const (?!input)(\w+) = """\n(.*?)"""', path.read_text("utf-8"), re.MULTILINE | re.DOTALL))
]


@pytest.mark.parametrize(("name", "constant", "picture"), PICTURES, ids=[each[0] for each in PICTURES])
def test_a_picture_with_a_title_is_refused(name, constant, picture):
    with pytest.raises(prodsys.InputError) as caught:
        prodsys.load(name, set=f'{constant} = """\n{picture}  Author: A. Nonymous\n"""')
    assert f'"{caught.value.diagnostics[0].message}"' in "".join(
        path.read_text("utf-8") for path in bundled_rule_sets().values()
    )


def test_a_level_file_in_place_of_a_rule_file_gets_a_hint(tmp_path):
    (tmp_path / "pack.xsb").write_text(PACK)
    with pytest.raises(prodsys.InputError, match=r"(?s)holds no rules.*`sokoban`.*--input"):
        prodsys.load(tmp_path / "pack.xsb")
