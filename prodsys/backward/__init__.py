"""A model as a space to search backward.

inverse          the way in, which chooses between the two ways below; `posed` is what either gives
lists            keeps to the states whose lists are well formed
subgoals         a box as one number
whole_states     the states of a box, for a search that cannot do with subgoals
fallbacks        tests and estimates for states in which the rules make a run-time mistake

by_cases         all is derived first: `invert` gives states, `case_regression` subgoals, and `confine` avoids dead ends
induction        proofs of invariants, with the help of `totals`
packed_subgoals  the native tier of regression

regression       on demand, for any model: through the `splits` of each of the `moves`, to `boxes` with `residuals`
spaces           the spaces that it makes
"""
