"""Comparing strategies and heuristics over many instances."""
