"""The native tier: Python compiled into cached machine code."""
