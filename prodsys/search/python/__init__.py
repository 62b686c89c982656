"""The containers of the Python tier, over any hashable state. `search.native` mirrors them, name for name."""
