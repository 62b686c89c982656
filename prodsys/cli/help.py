"""`--help`, with the options in groups. An option has the same heading in every command where it has the same job."""

import click

GROUPS = {
    "The problem": "problem all-problems set input after side",
    "Starts": "depth walk instances pick expanded",
    "The search": "strategy heuristic direction bound tree symmetry engine",
    "Tuning a strategy": "weight width ties order resolve param seed repeat",
    "What to find out": "all count unique how distances against require",
    "Traces and pictures": "trace trace-format trace-limit blank-after names report draw",
    "Limits": "time-limit memory-limit max-expansions max-states audit-states",
    "Where runs are done": "jobs scheduler fresh",
    "Statistics": "stat common table measure plot plot-kind",
}
_OWN_GROUPS = {
    "verify": {"An order of selection, in place of a plan": "strategy heuristic ties order weight bound names"},
    "check": {"The heuristics": "heuristic param audit-states", "Marking": "against require strategy ties jobs"},
    "sample": {"Starts": "seed", "The search for --expanded": "strategy heuristic ties engine"},
}
_OTHERS = "Output"


class Grouped(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        first, *later = GROUPS
        own = _OWN_GROUPS.get(self.name or "", {})
        headings = {f"--{name}": key for key, names in (*GROUPS.items(), *own.items()) for name in names.split()}
        groups: dict[str, list[tuple[str, str]]] = {heading: [] for heading in (first, *own, *later, _OTHERS)}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups[headings.get(parameter.opts[0], _OTHERS)].append(record)
        for heading, records in groups.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
