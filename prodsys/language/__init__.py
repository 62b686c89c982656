"""From the text of a rule file to its typed model. Knows nothing of search.

text, parsing   a file's bytes, then its `syntax`, which `nodes` walks
layers          `use`, `problem` and `--set`, stacked; `snapshot` keeps what that found on the disk
resolution      what each name means, as `names` holds it
check           every error that needs no search
start_and_goal  the start states, and the values that the goal fixes
lowering        expressions as the terms and the model of `prodsys.ir`
interpret       the plain meaning of expressions, over `ir.values`, `operations` and `tables`; `faults` words its errors
assignment      the plain meaning of effects
rulefile        the loaded file, which replays `plans` and can `explain` a condition
"""
