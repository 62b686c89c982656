"""Pictures of states and searches.

A narrator turns a trace into a `Story`, Graphviz lays that out, and `cards` gives it `shapes`. Files, the page and
Jupyter all show those shapes, so they cannot disagree.
"""
