"""A heuristic written in Python as a term, which the native tier compiles like one from a rule file.

The function is run once on a state whose cells are unknown. What does not depend on them is worked out by Python, so
loops unroll and tables, sets and strings may be used freely. What does is recorded.
"""
