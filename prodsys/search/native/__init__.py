"""The containers of the native tier, over packed states. `search.python` documents what each method means."""
