"""Heuristics derived from the rules."""
