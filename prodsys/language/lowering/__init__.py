"""From syntax to terms, checking types on the way.

shapes      what is known of an expression before the search: a constant, or terms and how to read them
walks       loops whose bodies have yet to be combined
codes       between values and their codes
scalars     operations on numbers, symbols and tuples
sets        on sets
arrays      on tables and state arrays
lower       the walk over the syntax, which calls on all of those
"""
