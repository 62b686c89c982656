"""PDDL tasks as rule sets. Fast Downward's translator, in a process of its own, checks and grounds them."""
