"""The picture of a proof. A fact that is needed twice is drawn once."""

from prodsys.chaining.proofs import Proof
from prodsys.views.picture.sheet import picture
from prodsys.views.picture.story import Arc, Look, Node, Step, Story
from prodsys.views.picture.wording import label
from prodsys.views.proofs import origin

MOST_FACTS = 150


def story_of_proof(proof: Proof) -> Story:
    legend = {"solution": "proved", "path": "concluded by a rule", "closed": "given"}
    story, step, facts, numbers = Story(legend=legend, roots=[0]), Step(), [proof], {proof: 0}
    for number, each in enumerate(facts):
        new = [premise for premise in each.premises if premise not in numbers]
        is_cut = len(facts) + len(new) > MOST_FACTS
        story.cut |= is_cut
        story.nodes.append(Node(label(each.fact), None))
        status = "solution" if each is proof else "path" if each.rule else "closed"
        step.looks[number] = Look(status, tuple(filter(None, [label(origin(each))])), tag="and so on" if is_cut else "")
        if not is_cut:
            numbers |= {premise: place for place, premise in enumerate(new, len(facts))}
            facts += new
            story.arcs += [Arc(number, (numbers[premise],), "") for premise in each.premises]
    step.styles = dict.fromkeys(range(len(story.arcs)), "plain")
    story.steps = [step]
    return story


def proof_picture(proof: Proof, format: str) -> bytes:
    story = story_of_proof(proof)
    notice = f"Only the {len(story.nodes)} facts nearest to the top are shown." if story.cut else ""
    return picture(story, f"How {label(proof.fact)} came to be so", notice, format)


def proof_svg(proof: Proof) -> str:
    return proof_picture(proof, "svg").decode()
