"""From text to syntax.

spelling    the grammar's characters in place of those that were typed
table       the grammar as an LALR(1) table, the scanner, and the loop that runs them
builders    the syntax node that each production makes
parse       whole files and expressions, going on after a mistake
place       the surroundings of a mistake
syntax_errors       the usual mistakes, and what to say of each
"""
