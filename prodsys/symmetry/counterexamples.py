"""Testing a `symmetry`: a state and its image must look alike, and have the same moves up to the symmetries."""

from collections.abc import Callable
from functools import cached_property

from attrs import evolve

from prodsys.compiler.program import Program
from prodsys.errors import Mistake, Span
from prodsys.ir.model import Cells
from prodsys.search.space import Space
from prodsys.symmetry.permutations import orbit

_LARGEST_ORBIT = 2_000

Maps = Callable[[Cells], list[Cells]]


class Refuter:
    def __init__(self, program: Program, space: Space) -> None:
        self._program, self._space = program, space
        self._faulty: set[Span] = set()

    @cached_property
    def _maps(self) -> dict[Span, Maps]:
        model = self._program.model
        return {each.span: Program(evolve(model, symmetries=(each,))).function("images") for each in model.symmetries}

    @cached_property
    def _traits(self) -> dict[str, Callable[[Cells], object]]:
        space, game = self._space, self._program.model.game
        is_goal, successors = space.is_goal.python(), space.successors.python()
        traits = {"being a dead end": space.is_deadend.python()} if space.is_deadend else {}
        traits["meeting the goal"] = is_goal
        if game:
            turn, payoff = self._program.condition(game.maximize).python(), self._program.number(game.payoff).python()
            traits["whose turn it is"] = lambda state: not is_goal(state) and bool(successors(state)) and turn(state)
            traits["payoff"] = lambda state: (is_goal(state) or not successors(state)) and payoff(state)
        return traits

    def counterexample(self, state: Cells) -> tuple[Span, str, Cells] | None:
        """A symmetry not yet blamed, what it fails to keep, and the image. The state itself must raise no mistake."""
        for span, maps in self._maps.items():
            for number, image in enumerate(maps(state) if span not in self._faulty else ()):
                try:
                    what = self._difference(state, image, maps, number)
                except Mistake:
                    what = "making a mistake"
                if what:
                    self._faulty.add(span)
                    return span, what, image
        return None

    def _difference(self, state: Cells, image: Cells, maps: Maps, number: int) -> str | None:
        for what, trait in self._traits.items():
            if trait(state) != trait(image):
                return what
            if what == "being a dead end" and trait(state):
                return None
        if self._program.model.game and self._traits["meeting the goal"](state):
            return None
        ours, theirs = ({arc[1:] for arc in self._space.successors.python()(each)} for each in (state, image))
        mapped = {(each, cost) for child, cost in ours for each in maps(child)[number : number + 1]}
        strays = [*((arc, theirs) for arc in mapped - theirs), *((arc, ours) for arc in theirs - mapped)]
        alike = (len(ours) > 0) == (len(theirs) > 0) and all(
            any((each, cost) in others for each in orbit(child, self._images, _LARGEST_ORBIT))
            for (child, cost), others in strays
        )
        return None if alike else "their moves"

    def _images(self, state: Cells) -> list[Cells]:
        return [image for maps in self._maps.values() for image in maps(state)]
