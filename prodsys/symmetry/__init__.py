"""Keeping one state of each class that the `symmetry` declarations make.

A declaration is never trusted. Either `proof` shows that it holds in every state, or `orbits` tests it on every
member of each class that a search meets.
"""
