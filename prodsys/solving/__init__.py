"""The work behind the public functions: posing a request as a space, searching it, and drawing the conclusion."""
