"""Generated code for `reachable` and `distances`.

search      takes each `Distance` out of its term, and leaves a question about a search that is made once for a state
graphs      lists the arcs of a search ahead of time, where the state decides only which of them are open
shortcuts   replaces the corridors of such a graph with single arcs
boards      lays such a graph out as the bits of a few words
runtime     the queue, the heap and the flood fills that generated code calls
writing     the code of a search, with `python_tier` and `native_tier` for what differs
"""
