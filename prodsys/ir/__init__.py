"""The intermediate representation: a checked production system as terms and effects over numbered finite cells.

values     what the codes in cells stand for; `notation` writes them
terms      expressions: `build` makes them, `walk` finds their parts, and `rewriting` changes them
model      rules and their effects; `effects` walks those
budget     the limit on the work of an analysis
"""
