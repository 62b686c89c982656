"""The native tier: Python compiled by Numba into cached machine code."""
