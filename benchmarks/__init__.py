"""Benchmarks. Run one suite with `python -m benchmarks NAME`, on an otherwise idle machine."""
