"""Questions about a whole problem: its states, its mistakes, its heuristics, and how strategies fare on it."""
