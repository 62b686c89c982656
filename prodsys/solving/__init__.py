"""What lies between `solve` and a strategy: the request, posing it as a space, and the conclusion."""
