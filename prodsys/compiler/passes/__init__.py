"""Rewritings that make generated code faster. Each keeps the successors, their order, and which states fail."""
