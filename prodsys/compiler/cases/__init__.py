"""Rules as flat cases, with no expression left in them: what backward search and derived heuristics work on."""
