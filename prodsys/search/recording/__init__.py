"""Containers that note what is done to them. Each stands in for its namesake in `search.python`.

So a strategy holds no trace calls, and one that is not traced pays nothing. They ask the space nothing that the
strategy does not, so they meet no mistake that it would not.
"""
