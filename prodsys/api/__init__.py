"""What the commands do, as functions that return frozen results. Import them from `prodsys` itself.

The packages `solving` and `heuristics` do the work behind them, and hold nothing public.
"""
