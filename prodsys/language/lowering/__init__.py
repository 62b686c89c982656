"""From syntax to terms, checking types on the way.

shapes      what is known of an expression before the search: a constant, or terms and how to read them
numbers     exact arithmetic on terms
comparisons of numbers
walks       loops whose bodies have yet to be combined
codes       from codes to values
locating    from values to codes
items       the ways in which a list can be known
hulls       the values that a shape can have
scalars     operations on numbers, symbols and tuples
sets        on sets
comprehensions  lists that are made by a loop
arrays      on tables and state arrays
lists       on lists and strings
stored      reading the state
stores      writing lists into it
operators   the table of all those operations
errors      where a fault is reported, and whether it is certain
lower       the walk over the syntax, which calls on all of those
effects     the same for effects
looks       the same again, to find the cells that a rule reads
"""
