"""A consultation. The page keeps the answers, and sends them all with each question."""

from collections.abc import Sequence

from prodsys.api import consult as api
from prodsys.editor.playground.project import Project
from prodsys.errors import InputError
from prodsys.results.answers import Json
from prodsys.views.picture.proof import proof_svg
from prodsys.views.proofs import finding_sentence

_LONGEST_PROOF = 100_000  # characters


def consult(project: Project, file: str, problem: str | None, answers: Sequence[str]) -> Json:
    """The answers that were taken, and then the next question or else the finding."""
    consultation = api.consult(project.rules(file, problem))
    shown: Json = {"answered": []}
    for answer in answers:
        if not (question := consultation.question):
            break
        try:
            consultation.answer(answer)
        except InputError as error:
            if consultation.question != question:  # the answer was taken, and led to a mistake in the rules
                raise
            shown["complaint"] = project.message(error.diagnostics[0], "warning")
            break
        shown["answered"].append({"question": question.text, "answer": answer})
    if consultation.question:
        return shown | {"question": consultation.question, "why": consultation.why()}
    finding = consultation.result()
    if finding.proof:
        shown |= {"proof": str(finding.proof)[:_LONGEST_PROOF], "picture": proof_svg(finding.proof)}
    return shown | {"status": finding.status, "verdict": finding_sentence(finding)}
