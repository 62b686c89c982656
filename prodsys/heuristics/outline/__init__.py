"""The outline of a rule set: cases that allow at least all its moves. Every derived heuristic is made from it.

outline     what it is, and which rules are flattened and which are run on partly known states
loose       the cases of a rule that does not flatten; `goal` does the same for a condition
intervals   the digits of a cell that has very many codes
potentials  gains, turned into costs that are not negative
estimate    an estimate for the outline, as one for the real states
"""
