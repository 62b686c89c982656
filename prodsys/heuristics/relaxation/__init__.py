"""Heuristics from the delete relaxation.

operators   the cases of an abstraction as facts and operators
task        those as arrays, with room to work in
queue       the facts that are waiting, cheapest first
estimates   hmax, hadd, ff and lmcut
estimator   one of them as a function of states, on either tier
"""
