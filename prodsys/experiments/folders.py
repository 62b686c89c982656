"""Which files `check` marks when it is given names and folders, and what each of them may read."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from prodsys.api.loading import File
from prodsys.errors import Diagnostic, InputError, Source
from prodsys.language.confinement import HANDOUT, Confinement, Identity, identities
from prodsys.ruleset import RuleSet


class Homework:
    """All that was handed in. Of a folder, the `.rules` files are marked, and for `orders` the `.txt` files too."""

    def __init__(self, names: Iterable[File], reference: RuleSet | None, orders: bool) -> None:
        self._reference, self._model = reference, os.path.realpath(reference.name) if reference else None
        self._folders: list[Path] = []
        self._unmarked: list[Path] = []
        suffixes, files = (".rules", ".txt") if orders else (".rules",), list[str]()
        for name in names:
            if not isinstance(name, str | os.PathLike) or name == "-":
                raise InputError("several files are checked by their paths")
            if is_folder(name):
                files += self._inside(Path(name), suffixes)
            else:
                is_short = not os.path.isfile(name) and os.path.isfile(f"{name}.rules")
                files.append(f"{name}.rules" if is_short else os.fspath(name))
        if not files:
            note = "a folder is searched for its .rules files, and with `--strategy` for its .txt files too"
            hint = "to mark other files, name them, as in `prodsys check FOLDER/*.plan --against REFERENCE`"
            raise InputError(Diagnostic("there is no file to check", None, hint, (note,)))
        self._files = list(dict.fromkeys(files))

    def _inside(self, folder: Path, suffixes: Sequence[str]) -> list[str]:
        inside = [each for each in sorted(folder.rglob("[!.]*")) if os.path.realpath(each) != self._model]
        self._folders.append(folder)
        self._unmarked += [each for each in inside if not _is_aside(each.relative_to(folder)) and each.is_file()]
        return [str(each) for each in inside if each.suffix.lower() in suffixes]

    def confinements(self, is_graded: bool) -> list[Confinement]:
        """One for each file that is marked."""
        rivals = (file for file in self._files if os.path.realpath(file) != self._model)
        others = identities(each for file in rivals for each in (file, Path(file).parent))
        own, handouts = self._own_folders(), files_of(self._reference) if is_graded else None
        return [Confinement(file, others, None if Path(file).parent in own else handouts) for file in self._files]

    def skipped(self, *known: File | None) -> tuple[str, ...]:
        """The other files of the folders, unless their purpose is known. Each may be homework under a wrong name."""
        accounted, own = files_of(self._reference) | identities(self._files), self._own_folders()
        accounted |= identities(os.fspath(each) for each in known if each is not None)
        left = (each for each in self._unmarked if own.isdisjoint(each.parents) and not identities([each]) & accounted)
        return tuple(dict.fromkeys(map(str, left)))

    def _own_folders(self) -> set[Path]:
        """Those that hold one submission, and lie inside a folder that is being marked."""
        counts = Counter(Path(file).parent for file in self._files)
        return {each for each, count in counts.items() if count == 1 and set(each.parents) & set(self._folders)}


def is_folder(name: File) -> bool:
    """A folder does not hide a rule set of the same name."""
    return os.path.isdir(name) and not os.path.isfile(f"{name}.rules") and any(Path(name).rglob("*.*"))


def files_of(reference: RuleSet | None) -> frozenset[Identity]:
    found = reference._origin.snapshot.values() if reference and reference._origin else ()
    return identities(each.name for each in found if isinstance(each, Source))


def _is_aside(inside: Path) -> bool:
    """Whether it is a handout, or lies in a hidden folder such as `.git`."""
    return inside.parts[0].startswith(HANDOUT) or any(part.startswith(".") for part in inside.parts)
