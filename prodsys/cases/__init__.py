"""Rules as flat cases, with no expression left in them: what backward search and derived heuristics work on.

case         boxes and cases; `describe` writes a box as a condition
partial      values that are only partly known; `evaluator` finds them exactly, and `memory` keeps them
flatten      cases from rules, by evaluating them in a box and splitting it; `case_writes` gives their effects

regions      boxes with intervals for cells of very many codes, which `lines` follow through arithmetic
approximate  evaluation that never splits, to `open_values`; `arithmetic` has its operators
outcomes     a rule run in a region, with what its effects may write (`writes`)

ground       cases that are given, as those of PDDL are; `ground_space` searches them, and `derived` tests a box
mutexes      ground cases that are in no plan; `stubborn` leaves out needless orders of the others
interpreter  cases run forward, found by an `index`; `large` uses it in place of generated code
packed*      the native tier of the interpreter and of derived cells
"""
