"""Control strategies and the containers that they run on. Knows nothing of the rule language."""
