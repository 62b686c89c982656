"""The files that `report` and `draw` ask for. They are checked before the search, and written after it."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from prodsys.errors import Diagnostic, InputError, plural, quoted
from prodsys.results.answers import Exploration, Result
from prodsys.solving.formulation import Formulation
from prodsys.views.picture.captions import notice, title
from prodsys.views.picture.graphviz import check_installed
from prodsys.views.picture.narration import story_of
from prodsys.views.saving import check_target, save

if TYPE_CHECKING:
    from prodsys.chaining.proofs import Proof

Target = str | PathLike[str]

_FORMATS = {"report": (".html", ".htm"), "draw": (".svg", ".png", ".pdf", ".tex", ".dot", ".gv")}


def check_names(inputs: tuple[object, ...], **targets: Target | None) -> None:
    for option, target in targets.items():
        if target is None:
            continue
        if not isinstance(target, str | PathLike) or Path(target).suffix.lower() not in _FORMATS[option]:
            hint = "give a name that ends in " + quoted(_FORMATS[option])
            if other := next((each for each in _FORMATS if str(target).lower().endswith(_FORMATS[each])), None):
                hint += f", or use `solve --{other}`"
            raise InputError(Diagnostic(f"`--{option}` cannot write `{target}`", None, hint))
        check_target(Path(target), *inputs)
        if _format(target) != "dot":
            check_installed()


def write_search(result: Result, report: Target | None, draw: Target | None, draws_proof: bool = False) -> None:
    if draws_proof and draw is not None:
        if result.proof:
            write_proof(result.proof, draw)
        if report is None:
            return
        draw = None
    assert result.trace is not None
    shown = None if result.trace.hides_answer else result
    if report is not None:
        from prodsys.views.picture.page import page

        save(Path(report), page(result.trace, shown))
    if draw is not None:
        from prodsys.views.picture.sheet import picture

        story = story_of(result.trace)
        save(Path(draw), picture(story, ": ".join(title(result.trace, result)), notice(story, shown), _format(draw)))


def write_proof(proof: "Proof", draw: Target) -> None:
    from prodsys.views.picture.proof import proof_picture

    save(Path(draw), proof_picture(proof, _format(draw)))


def write_space(posed: Formulation, result: Exploration, draw: Target) -> None:
    from prodsys.views.picture.sheet import picture
    from prodsys.views.picture.state_space import story_of_space

    with posed.explaining():
        story = story_of_space(posed, result.expanded, result.direction == "backward")
    total = f" of {result.states + result.deadends:,}" if result.reason is None else ""
    part = f"Only the first {plural(len(story.nodes), 'state')}{total} are shown."
    save(Path(draw), picture(story, "The state space", part if story.cut or result.reason else "", _format(draw)))


def _format(target: Target) -> str:
    return Path(target).suffix.lower()[1:].replace("gv", "dot")
