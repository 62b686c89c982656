"""From the typed model to code and to cases.

program      a model's generated functions; the way in
nests        a rule as a nest of loops, which `passes` rearranges
rewriting    ways to rewrite and measure terms; `bits` adds terms about words
writer       terms as Python, and `generator` rules; `clashes` says which assignments to check
python_tier  the templates for CPython, and `native_tier` those for Numba, whose states `layout` packs
code         the source, and the one place where it runs; `store` caches it, `runtime` serves it, `chain` joins pieces
specificity  ranks for conflict resolution
"""
