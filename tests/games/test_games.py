from functools import cache
from random import Random
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prodsys
from prodsys.search.events import Expanded, Pruned, Valued

POSITIONS = 12


class Game(NamedTuple):
    moves: list
    maximizes: list
    payoff: list
    guess: list

    def rules(self):
        pays = "pays[at]"
        if max(map(abs, self.payoff)) == 1:  # written so that it is seen to be a win, a draw or a loss
            pays = "1 if pays[at] > 0 else -1 if pays[at] < 0 else 0"
        arcs = [str(to in row).lower() for row in self.moves for to in range(POSITIONS)]
        return prodsys.loads(f"""
            type P = 0..{POSITIONS - 1}
            const arc[P, P] = [{", ".join(arcs)}]
            const side[P] = {self.maximizes}  const pays[P] = {self.payoff}  const guess[P] = {self.guess}
            state at: P
            rule GO(to: P) when arc[at, to] then at := to rank guess[to]
            start at = 0  maximize side[at] == 1  payoff {pays}  heuristic h = guess[at]
        """)

    def minimax(self, at, depth):
        if not self.moves[at] or depth == 0:
            return self.guess[at] if self.moves[at] else self.payoff[at]
        return (max if self.maximizes[at] else min)(self.minimax(to, depth - 1) for to in self.moves[at])

    def best_play(self, at, depth):
        """The value, the moves until the end, and the line."""
        if not self.moves[at] or depth == 0:
            return (self.guess[at], 1, [at]) if self.moves[at] else (self.payoff[at], 0, [at])
        lines = [self.best_play(to, depth - 1) for to in sorted(self.moves[at], key=self.guess.__getitem__)]
        value, length, line = (max if self.maximizes[at] else min)(lines, key=preference)
        return value, length + 1, [at, *line]


def preference(play):
    value, length, *_ = play
    return value, -length if value > 0 else length if value < 0 else 0


def game_of(random, cycles=False):
    def column(low, high):
        return [random.randint(low, high) for _ in range(POSITIONS)]

    moves = [
        [
            to
            for to in range(POSITIONS)
            if to != at < POSITIONS - 4 and random.random() < (0.4 if to > at else cycles / 12)
        ]
        for at in range(POSITIONS)
    ]
    stake = random.choice([1, 5])
    return Game(moves, column(0, 1), column(-stake, stake), column(-3, 3))


randoms = st.randoms(use_true_random=True)


@given(randoms, st.none() | st.integers(0, 4))
def test_both_strategies_agree_with_plain_minimax(random, bound):
    game, depth = game_of(random), POSITIONS if bound is None else bound
    rules, value = game.rules(), game.minimax(0, depth)
    for strategy in ("minimax", "alphabeta"):
        result = prodsys.solve(rules, strategy=strategy, bound=bound, engine="python", trace=True)
        assert result.value == value
        line = [state.at for state in result.states]
        assert [game.minimax(at, depth - made) for made, at in enumerate(line)] == [value] * len(line)
        assert not game.moves[line[-1]] or len(line) == depth + 1
        for event, scene in result.trace.follow():
            if isinstance(event, Valued):
                true = game.minimax(scene.nodes[event.node].state.at, depth - len(scene.path) + 1)
                assert {"=": true == event.value, "≥": true >= event.value, "≤": true <= event.value}[event.relation]


@given(randoms, st.none() | st.integers(0, 4))
def test_the_winner_hurries_and_the_loser_delays(random, bound):
    game = game_of(random)
    rules, (value, _, line) = game.rules(), game.best_play(0, POSITIONS if bound is None else bound)
    for strategy in ("minimax", "alphabeta"):
        result = prodsys.solve(rules, strategy=strategy, bound=bound, engine="python")
        assert (result.value, [state.at for state in result.states]) == (value, line)


def test_a_win_is_quickest_where_play_could_loop():
    won = 0
    for seed in range(150):
        game = game_of(Random(seed), cycles=True)
        if max(map(abs, game.payoff)) > 1 or not (result := prodsys.solve(game.rules(), engine="python")).value:
            continue
        plays = [(0, 0)] * POSITIONS
        for _ in range(POSITIONS):
            after = [[(plays[to][0], plays[to][1] + 1) for to in moves] for moves in game.moves]
            plays = [
                (max if game.maximizes[at] else min)(after[at], key=preference, default=(game.payoff[at], 0))
                for at in range(POSITIONS)
            ]
        assert (result.value, len(result.plan)) == plays[0]
        won += 1
    assert won > 10


@pytest.mark.parametrize("engine", ["python", "native"])
@pytest.mark.parametrize("options", [{}, {"symmetry": False}, {"bound": 4}, {"strategy": "minimax"}])
@pytest.mark.parametrize(
    ("marks", "move", "length"), [("11 12 22 13", "MARK((3, 3))", 1), ("33 23 32", "MARK((3, 1))", 4)]
)
def test_a_win_in_one_is_taken_and_blocked(engine, options, marks, move, length):
    after = [f"MARK(({row}, {col}))" for row, col in marks.split()]
    result = prodsys.solve("tictactoe", after=after, engine=engine, **options)
    assert (result.value, result.move, len(result.plan)) == (10, move, length)
    assert prodsys.play("tictactoe", after=after, engine=engine, **options).hint() == move


def test_a_limit_met_while_shortening_the_win_keeps_the_value():
    options = {"problem": "edge_reply", "engine": "python"}
    needed = prodsys.solve("tictactoe", **options).expanded
    result = prodsys.solve("tictactoe", max_expansions=needed + 1, **options)
    assert (result.status, result.value) == ("incomplete", 10)
    assert "may not be the quickest" in result.notes[0]


@given(randoms)
def test_positions_that_repeat_get_the_right_value_or_a_refusal(random):
    game = game_of(random, cycles=True)
    result = prodsys.solve(game.rules(), engine="python")
    if result.status == "incomplete":
        assert result.reason == "loop"
        assert result.trail.states[-1] in result.trail.states[:-1]
        return
    for endless in (min(game.payoff), max(game.payoff)):  # whoever would gain by endless play
        values = [endless] * POSITIONS
        for _ in range(POSITIONS):
            values = [
                (max if game.maximizes[at] else min)((values[to] for to in game.moves[at]), default=game.payoff[at])
                for at in range(POSITIONS)
            ]
        assert result.value == values[0]


@settings(max_examples=12)
@given(st.lists(st.integers(1, 4), max_size=3), st.sampled_from(["minimax", "alphabeta"]), st.booleans(), randoms)
def test_the_tiers_do_the_same_work(opening, strategy, symmetry, random):
    options = {"after": [f"DROP({col})" for col in opening], "bound": random.choice([3, 5]), "symmetry": symmetry}
    python, native = (
        prodsys.solve("connect_four", problem="three_in_a_row", strategy=strategy, engine=engine, **options).to_json()
        for engine in ("python", "native")
    )
    assert python | {"engine": "native", "seconds": native["seconds"]} == native


def test_the_native_tier_refuses_a_loop_too():
    rules = next(
        rules
        for seed in range(100)
        if prodsys.solve(rules := game_of(Random(seed), cycles=True).rules(), engine="python").reason
    )
    assert prodsys.solve(rules, engine="native").trail == prodsys.solve(rules, engine="python").trail


@pytest.mark.parametrize(("problem", "value"), [(None, 0), ("three_in_a_row", 1000)])
def test_connect_four(problem, value):
    assert prodsys.solve("connect_four", problem=problem, engine="native").value == value


def test_tic_tac_toe():
    whole, classes = (prodsys.explore("tictactoe", symmetry=each, engine="python") for each in (False, True))
    assert whole.states == 5478
    assert classes.layers == (1, 3, 12, 38, 108, 174, 204, 153, 57, 15)
    for strategy in ("minimax", "alphabeta"):
        result = prodsys.solve("tictactoe", strategy=strategy, engine="python")
        assert (result.value, result.optimal, len(result.plan)) == (0, "yes", 9)


def test_two_plies_of_open_lines_choose_the_centre():
    result = prodsys.solve("tictactoe", bound=2, trace=True)
    assert (result.value, result.move, result.optimal) == (1, "MARK((2, 2))", "unknown")
    assert any(isinstance(event, Pruned) and event.by == "alpha" for event in result.trace)


@pytest.mark.parametrize(
    ("after", "order"),
    [([], "22 11 13 31 33 12 21 23 32"), (["MARK((2, 2))", "MARK((1, 1))"], "33 13 23 31 32 12 21")],
)
def test_most_wins_come_first(after, order):
    trace = prodsys.solve("tictactoe", after=after, bound=1, trace=True).trace
    moves = next(event.moves for event in trace if isinstance(event, Expanded))
    assert moves == tuple(f"MARK(({row}, {col}))" for row, col in order.split())


LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


@cache
def tic_tac_toe(own, other):
    """The value to X and the moves until the end, given the squares of the player to move and of the other."""
    is_x = len(own) == len(other)
    if any(other.issuperset(line) for line in LINES):
        return -10 if is_x else 10, 0
    plays = [tic_tac_toe(other, own | {square}) for square in set(range(9)) - own - other]
    value, length = (max if is_x else min)(plays, key=preference, default=(0, -1))
    return value, length + 1


@pytest.mark.parametrize("engine", ["python", "native"])
def test_every_move_of_the_line_is_best_under_symmetry(engine):
    rules = prodsys.load("tictactoe")
    for seed in range(40):
        squares = Random(seed).sample(range(9), 2 + seed % 3)
        after = [f"MARK(({square // 3 + 1}, {square % 3 + 1}))" for square in squares]
        result = prodsys.solve(rules, after=after, engine=engine, bound=8 if seed % 2 else None)
        for left, move in zip(range(len(result.plan), 0, -1), result.plan, strict=True):
            assert tic_tac_toe(frozenset(squares[-2::-2]), frozenset(squares[::-2])) == (result.value, left)
            row, col = map(int, filter(str.isdigit, move))
            squares.append(3 * row + col - 4)
