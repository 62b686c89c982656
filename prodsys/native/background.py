"""Compiling beside a search in Python. That needs an interpreter, so it is done in a process of its own.

The process outlives a command that ends first, by under a second, so that the next command finds the code in the cache.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from prodsys.errors import InputError
from prodsys.files import read_cached
from prodsys.native.toolchain import Compilation


def compile_aside(compilations: Sequence[Compilation]) -> None:
    """Wait until they are all compiled. One that cannot be is left, to raise its error where it is loaded."""
    ours = [each for each in compilations if not each.needs_numba]
    with suppress(OSError, subprocess.SubprocessError):
        compiled = _in_another_process(ours) if ours else {}
        for each in ours:
            if code := compiled.get(each.entry.name):
                each.adopt(code)
    for each in compilations:  # those of users, whose globals only this process knows
        with suppress(InputError):
            each.load()


def _in_another_process(compilations: Sequence[Compilation]) -> dict[str, bytes]:
    """The machine code, by the name of its entry in the cache."""
    process = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps([(each.function, each.parameters) for each in compilations]),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # whoever reads the command's own streams must not have to wait for it
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,
        check=True,
    )
    compiled: dict[str, bytes] = pickle.loads(process.stdout)
    return compiled


if __name__ == "__main__":
    jobs = [Compilation(function, parameters) for function, parameters in pickle.load(sys.stdin.buffer)]
    pickle.dump({job.entry.name: read_cached(job.entry) or job.compile_directly() for job in jobs}, sys.stdout.buffer)
