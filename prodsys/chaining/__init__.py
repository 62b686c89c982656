"""Forward chaining on one working memory that changes in place, backward chaining, and proofs.

triggers      which changes of a cell may bring an instance into the conflict set
sums          an index as a sum of parts, so that it can be solved for its unknowns
joins         how to find the instances of a rule, going through the facts that are true
propositions  rules so simple that they need no code of their own
writing       rules and joins as generated code
network       all of that for one model; `memory` lays out its working memory
working       the cells of that memory, and their indexes
cycle         the recognize-act cycle; `python` and `native` give it its containers
relations     constant relations, tabulated for joins
running       a whole run: the tier, the limits and loops
history       the states along a plan, kept as their changes
proofs        how a fact came to be so
prover        backward chaining that asks; `conclusions` says which rules may prove a cell
"""
