from queue import SimpleQueue
from types import SimpleNamespace

from prodsys.search.monitor import Monitor


def test_progress_keeps_the_counters_of_a_search_until_the_next_phase():
    reports = SimpleQueue()
    with Monitor(report=reports.put) as monitor:
        monitor.phase = "searching"
        with monitor.searching(SimpleNamespace(limit=0, expanded=7)):
            pass
        assert reports.get(timeout=30).counters.expanded == 7
        monitor.phase = "compiling"
        while (report := reports.get(timeout=30)).phase != "compiling":
            pass
        assert report.counters.expanded == 0
