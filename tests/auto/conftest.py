import pytest

from prodsys.heuristics.patterns import database
from prodsys.heuristics.patterns.choice import SizeLimits
from prodsys.solving.heuristics import auto, tables


@pytest.fixture
def table_cache(tmp_path, monkeypatch):
    """Tables go to an empty folder, while machine code stays where it is."""
    usual = database.cache_entry
    monkeypatch.setattr(database, "cache_entry", lambda *sources: tmp_path / usual(*sources).name)
    return tmp_path


@pytest.fixture
def small_budgets(table_cache, monkeypatch):
    budgets = tuple(SizeLimits(entries, 8 * entries, 2) for entries in (1 << 7, 1 << 10, 1 << 13, 1 << 16))
    for module in (database, auto, tables):
        monkeypatch.setattr(module, "BUDGETS", budgets)
    monkeypatch.setattr(auto, "GENERATED", (40, 200, 1000))
    monkeypatch.setattr(auto, "_MOST_AT_FIRST", 40)
    monkeypatch.setattr(auto, "BLIND_GENERATED", 100)
    monkeypatch.setattr("prodsys.solving.solver.BLIND_EXPANSIONS", 50)
