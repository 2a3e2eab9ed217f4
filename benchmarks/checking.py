#!/usr/bin/env python3
"""Times tutorials with and without -check, and fails if the checker has anything to say about one.

  benchmarks/checking.py                    Halocline's tutorials, then those of OpenFOAM v2412 that it runs
  benchmarks/checking.py --only cavity T3A  those whose path holds one of these words

Each keeps its settings and function objects. One that takes longer than --seconds is cut to the steps that fit.
OpenFOAM's are prepared as for tutorials.py, which takes hours the first time; --skip leaves out the large ones.
"""
import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import PROGRAMS, SOURCE, Case, RunFailed, launch
from preparation import prepared, solver_of, tutorials_folder
from support.fields import time_names
from tutorials import find_tutorials

LEAST_STEPS = 3


def names() -> Iterator[str]:
    yield from sorted(f"tutorials/{folder.name}" for folder in (SOURCE / "tutorials").iterdir())
    yield from (name for name in find_tutorials(tutorials_folder())
                if not any((tutorials_folder() / name).rglob("dynamicMeshDict")))


def meshed(folder: Path, name: str) -> Case:
    if not name.startswith("tutorials/"):
        return Case(folder, prepared(name))
    case = Case(folder, SOURCE / name)
    if (folder / "0.orig").exists():
        (folder / "0.orig").rename(folder / "0")
    for utility in ("blockMesh", "topoSet", "setFields"):
        if (folder / f"system/{utility}Dict").exists():
            case.ours(utility)
    return case


def reports(log: str) -> list[str]:
    return sorted(re.findall(r"^.*Warning.*$", log, re.MULTILINE))


def cause(error: RunFailed) -> str:
    return str(error).split("FATAL ERROR: ")[-1].splitlines()[0][:160]


class Race:
    """One tutorial, cut to length by a first run without the checker."""

    def __init__(self, case: Case, ranks: int, seconds: int) -> None:
        self.case = case
        self.ranks = ranks
        self.solver = solver_of(case.folder)
        self.start = time_names(case.folder)
        if ranks:
            case.decompose(ranks)
        # Each rank is killed by itself: one that the launcher stops would go on writing after it.
        command = launch(["--oversubscribe"], ranks, "timeout", "-sKILL", str(seconds), str(PROGRAMS / self.solver))
        first = subprocess.run(command, cwd=case.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.steps = len(re.findall("^Time = ", first.stdout, re.MULTILINE))
        if "FATAL ERROR" in first.stdout:
            raise RunFailed(first.stdout)
        if first.returncode != 0:
            self.steps = max(self.steps, LEAST_STEPS)
            case.set("controlDict", f"stopAt nextWrite; writeControl timeStep; writeInterval {self.steps};")

    def run(self, *options: str) -> tuple[float, list[str]]:
        for folder in (self.case.folder, *self.case.folder.glob("processor*")):
            self.case.remove(*(str((folder / time).relative_to(self.case.folder))
                               for time in time_names(folder) if time not in self.start))
        self.case.remove("postProcessing")
        return self.case.ours(self.solver, *options, ranks=self.ranks).seconds, reports(self.case.log())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD")
    parser.add_argument("--skip", nargs="+", default=[], metavar="WORD")
    parser.add_argument("--ranks", type=int, default=2, help="0 for serial runs")
    parser.add_argument("--seconds", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    ratios = {}
    complaints = 0
    for name in names():
        if not any(word in name for word in options.only) or any(word in name for word in options.skip):
            continue
        with tempfile.TemporaryDirectory(prefix="halocline-") as scratch:
            try:
                race = Race(meshed(Path(scratch) / "case", name), options.ranks, options.seconds)
            except RunFailed as error:
                print(f"{name:64} does not run: {cause(error)}", flush=True)
                continue
            try:
                turns = [(race.run(), race.run("-check")) for _ in range(options.repeats)]
                said = [line for (_, usual), (_, warnings) in turns for line in warnings if line not in usual]
            except RunFailed as error:
                said = [cause(error)]
        if said:
            complaints += 1
            print(f"{name:64} NOT SILENT: {said[0]}", flush=True)
            continue
        plain, checked = (statistics.median(seconds for seconds, _ in runs) for runs in zip(*turns))
        ratios[name] = checked / plain
        print(f"{name:64} {race.steps:6} steps {plain:6.2f} s {checked:6.2f} s {ratios[name]:5.2f}", flush=True)
    if ratios:
        worst = max(ratios, key=ratios.__getitem__)
        print(f"Of {len(ratios)} silent tutorials: worst {ratios[worst]:.2f} ({worst}), "
              f"median {statistics.median(ratios.values()):.2f}, best {min(ratios.values()):.2f}")
    sys.exit(f"The checker complains of {complaints} tutorials" if complaints else 0)


if __name__ == "__main__":
    main()
