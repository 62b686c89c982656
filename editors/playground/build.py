"""Builds the playground into a folder that any web server can host: `python editors/playground/build.py [FOLDER]`.

It needs pip and npm, and takes all that the site loads from their registries.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PYODIDE = HERE / "node_modules" / "pyodide"
# A browser does without these dependencies, and those that have a marker. NumPy is fetched only for Check.
LEFT_OUT = ("click", "cloudpickle", "numpy", "platformdirs")


def run(*command: str | Path, **environment: str) -> str:
    """Run a command in this folder, and give what it prints."""
    if not (program := shutil.which(command[0])):
        sys.exit(f"building the playground needs `{command[0]}`")
    done = subprocess.run([program, *command[1:]], cwd=HERE, env=os.environ | environment, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"{done.stdout.decode()}`{' '.join(map(str, command))}` failed")
    return done.stdout.decode()


def pip(verb: str, *arguments: str | Path) -> None:
    run(sys.executable, "-m", "pip", verb, "--quiet", "--disable-pip-version-check", "--no-deps", *arguments)


def gather_packages(stage: Path) -> None:
    """Unpack the project's wheel and its libraries, and fetch NumPy, all for Pyodide's Python."""
    target = json.loads((PYODIDE / "pyodide-lock.json").read_text("utf-8"))["info"]
    platform = f"pyemscripten_{target['abi_version']}_{target['arch']}"
    for_pyodide = ["--only-binary=:all:", "--python-version", target["python"], "--platform", platform]
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    libraries = [each for each in declared if ";" not in each and re.split(r"[^\w-]", each)[0] not in LEFT_OUT]
    pip("wheel", "--wheel-dir", stage / "wheels", ROOT)
    for folder, wanted in ("prodsys", list((stage / "wheels").iterdir())), ("libraries", libraries):
        pip("install", "--no-compile", "--root-user-action=ignore", "--target", stage / folder, *for_pyodide, *wanted)
    pip("download", "--dest", stage / "numpy", *for_pyodide, "numpy")


def build(site: Path, stage: Path) -> None:
    run("npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error")
    gather_packages(stage)
    packages = os.pathsep.join([str(stage / "prodsys"), str(stage / "libraries")])
    for name, module in ("catalog", "playground.catalog"), ("grammar", "colouring"):
        command = [sys.executable, "-B", "-m", f"prodsys.editor.{module}"]
        printed = run(*command, PYTHONPATH=packages, PRODSYS_CACHE=str(stage / "cache"))
        (stage / f"{name}.json").write_text(printed, "utf-8")
    shutil.copytree(HERE / "static", site, dirs_exist_ok=True)
    run("node", "bundle.mjs", stage, site)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the playground as a static site.")
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "dist" / "playground")
    site = parser.parse_args().folder.resolve()
    if site.exists() and any(site.iterdir()) and not (site / "python" / "prodsys.zip").exists():
        sys.exit(f"{site} holds other files, which the playground's might overwrite: name a new folder")
    with TemporaryDirectory() as stage:
        build(site, Path(stage))
    print(f"Built. To try it, run this and open http://localhost:8000:\n  python -m http.server -b localhost -d {site}")


if __name__ == "__main__":
    main()
