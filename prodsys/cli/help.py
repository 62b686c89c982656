"""`--help`, with the options in groups. An option stands under the same heading in every command."""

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
_OTHERS = "Output"
_HEADINGS = {f"--{name}": heading for heading, names in GROUPS.items() for name in names.split()}


class Grouped(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {heading: [] for heading in (*GROUPS, _OTHERS)}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups[_HEADINGS.get(parameter.opts[0], _OTHERS)].append(record)
        for heading, records in groups.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
