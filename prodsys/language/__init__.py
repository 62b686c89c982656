"""From the text of a rule file to its typed model. Knows nothing of search.

text, parsing   a file's bytes, then its `syntax`, which `nodes` walks
layers          `use`, `problem` and `--set`, stacked; `shelf` keeps what that found on the disk
names, check    what each name means, and every error that needs no search; `ends` works out the starts and the goal
lowering        expressions as `terms`, which `build` makes, for the `model`
interpret       the plain meaning of expressions, over `values`, `operations` and `tables`; `faults` words its errors
rulefile        the loaded file, which replays `plans` and can `explain` a condition
"""
