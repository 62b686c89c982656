"""Expressions that take the interpreter long are written out as Python, which is about ten times as quick.

`value_types` says what is known beforehand, `script` holds the lines, `operators` and `writer` write them, and
`interpreter` decides when that is worth it. The meaning of every operation stays where it was: the written code only
takes short cuts where the types allow, and otherwise calls the functions that the interpreter does.
"""
