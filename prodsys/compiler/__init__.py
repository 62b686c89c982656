"""From the model to generated code.

program      a model's generated functions; the way in
nests        a rule as a nest of loops, which `passes` rearranges
bits         terms about words, for the passes; `work` estimates what a term costs
writer       terms as Python, and `generator` rules; `clashes` says which assignments to check
python_tier  the templates for CPython, and `native_tier` those for LLVM, whose states `layout` packs
code         the source, and the one place where it runs; `store` caches it, `runtime` serves it, `chain` joins pieces
settling     lets the automatic rules follow each move, and `native_settling` on packed states
searches     the code for `reachable` and `distances`
fallback     runs a term for an analysis that does not know its kind
specificity  ranks for conflict resolution
"""
