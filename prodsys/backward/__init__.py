"""A model as a space to search backward.

inverse          the way in: `invert` gives states, `regress` gives subgoals, and `confine` avoids dead ends
lists            keeps to the states whose lists are well formed
subgoals         a box as one number
induction        proofs of invariants, with the help of `totals`
fallbacks        tests and estimates for states in which the rules make a run-time mistake
packed_subgoals  the native tier of regression
"""
