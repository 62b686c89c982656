"""Playing by hand: the `session`, and the `words` in which the command and the playground describe it."""
