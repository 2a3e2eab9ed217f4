#!/usr/bin/env python3
"""Simulates the strong scaling of cavity3D on a cluster.

The real solver runs here on each number of ranks, however few the cores. Its messages and the time that each rank
computes between them are recorded over four steps, and SimGrid replays them on a network of stated speed.
The computing is timed "crowded", while the ranks take turns on the cores. Then each rank repeats its steps five times
on a core of its own, from the messages that it received, which gives a "fastest" and a "median" time. Other work on
the machine only ever adds time, so the fastest stand for a cluster's dedicated cores.
"""
import argparse
import math
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from harness import PROGRAMS, Case, RunFailed, cavity

RECORDER = PROGRAMS.parent / "lib/librecorder.so"
STEPS = range(3, 7)
# A rank's own recording is number 0, and its copies' follow. Each timing takes some, and a share of the way from the
# fastest of their times to the slowest.
TIMINGS = {"fastest": ("[1-9]", 0.0), "median": ("[1-9]", 0.5), "crowded": ("0", 0.0)}


@dataclass
class Step:
    """The mean of the recorded steps. Counts and computing are those of the rank that has most."""
    ranks: int
    iterations: float
    messages: float
    reductions: float
    computing: float
    seconds: float


def record(case: Case, ranks: int, method: str) -> None:
    split = [2 ** ((int(math.log2(ranks)) + axis) // 3) for axis in range(3)]
    settings = f"coeffs {{ n ({split[0]} {split[1]} {split[2]}); }}" if method == "hierarchical" else ""
    case.write("system/decomposeParDict", f"numberOfSubdomains {ranks}; method {method}; {settings}")
    case.ours("decomposePar", "-force")
    case.remove("trace")
    (case.folder / "trace").mkdir()
    case.measure(["mpirun", "--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1",
                  "-np", str(ranks), "env", f"LD_PRELOAD={RECORDER}", "HALOCLINE_TRANSPORT=mpi",
                  str(PROGRAMS / "icoFoam"), "-parallel"])


def merged_trace(files: list[Path], place: int) -> list[str]:
    """The lines of recordings of one rank. Each stretch of computing has the time at `place`, in rising order."""
    trace = []
    for lines in zip(*(file.read_text().splitlines() for file in files), strict=True):
        if " unknown " in lines[0]:
            raise RunFailed(f"the replay cannot follow this call of a step: {lines[0]}")
        trace.append(sorted(lines, key=lambda line: int(line.split()[-1]))[place]
                     if " compute " in lines[0] else lines[0])
    return trace


def replay(folder: Path, traces: list[list[str]], options: argparse.Namespace) -> float:
    """The simulated seconds. A host computes for one nanosecond for each that was recorded."""
    hosts = math.ceil(len(traces) / options.cores)
    (folder / "platform.xml").write_text(f"""<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="host" suffix="" radical="0-{hosts}" speed="1Gf" core="{options.cores}"
           bw="{options.bandwidth}Gbps" lat="{options.latency / 2}us" sharing_policy="SPLITDUPLEX"
           loopback_bw="5GBps" loopback_lat="0.5us"/>
</platform>
""")
    (folder / "hosts").write_text("".join(f"host{rank // options.cores}\n" for rank in range(len(traces))))
    (folder / "traces").write_text("".join(f"{rank}\n" for rank in range(len(traces))))
    for rank, trace in enumerate(traces):
        (folder / str(rank)).write_text("\n".join([f"{rank} init", *trace, f"{rank} finalize\n"]))
    overhead = f"0:{options.overhead * 1e-6}:0"
    # Without the factors, SimGrid would scale the stated speeds by what it has measured of TCP.
    settings = ["smpi/bw-factor:0:1", "smpi/lat-factor:0:1", "network/crosstraffic:0", "network/TCP-gamma:0",
                "smpi/async-small-thresh:16384", "smpi/send-is-detached-thresh:16384", "smpi/allreduce:rdb",
                f"smpi/ois:{overhead}", f"smpi/or:{overhead}", f"smpi/os:{overhead}"]
    result = subprocess.run(["smpirun", "-np", str(len(traces)), "-platform", "platform.xml", "-hostfile", "hosts",
                             "-replay", "traces", *(f"--cfg={setting}" for setting in settings)],
                            cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    found = re.search(r"Simulation time (\S+)", result.stdout)
    if result.returncode != 0 or not found:
        raise RunFailed(f"the replay failed:\n{result.stdout[-2000:]}")
    return float(found[1])


def simulate(case: Case, name: str, ranks: int, options: argparse.Namespace) -> Step:
    numbers, share = TIMINGS[name]
    recordings = [sorted(case.folder.glob(f"trace/{rank}.{numbers}")) for rank in range(ranks)]
    traces = [merged_trace(files, int(share * len(files))) for files in recordings]
    steps = case.log().split("\nTime = ")[STEPS.start:STEPS.stop]
    iterations = sum(map(int, re.findall(r"for p,.* (\d+)$", "".join(steps), re.MULTILINE)))
    actions = [Counter(line.split()[1] for line in trace) for trace in traces]
    computing = max(sum(int(line.split()[2]) for line in trace if " compute " in line) for trace in traces)
    # A reduction with an operator of our own ends in a broadcast.
    totals = (iterations, max(counts["isend"] for counts in actions), actions[0]["allreduce"] + actions[0]["bcast"],
              computing * 1e-9, replay(case.folder / "trace", traces, options))
    return Step(ranks, *(total / len(STEPS) for total in totals))


def medians(runs: list[Step]) -> list[Step]:
    """For each rank count in rising order, its run with the median time."""
    ordered = sorted(runs, key=lambda step: (step.ranks, step.seconds))
    groups = [list(group) for _, group in groupby(ordered, key=lambda step: step.ranks)]
    return [group[len(group) // 2] for group in groups]


def efficiency(step: Step, first: Step) -> float:
    return first.seconds * first.ranks / (step.seconds * step.ranks)


def write_scaling_chart(file: Path, steps: list[Step], title: str) -> None:
    """Draws the speed-up over the first rank count beside the ideal one, on logarithmic axes."""
    doublings = math.log2(steps[-1].ranks / steps[0].ranks)

    def point(step: Step, share: float) -> tuple[int, int]:
        scale = step.ranks / steps[0].ranks
        return round(70 + 540 * math.log2(scale) / doublings), round(300 - 230 * math.log2(scale * share) / doublings)

    def line(points: list[tuple[int, int]], style: str) -> str:
        return f'<polyline points="{" ".join(f"{x},{y}" for x, y in points)}" fill="none" {style}/>'

    points = [point(step, efficiency(step, steps[0])) for step in steps]
    lines = ['<svg xmlns="http://www.w3.org/2000/svg" width="680" height="370" font-family="sans-serif" '
             'font-size="13" text-anchor="middle">', '<rect width="100%" height="100%" fill="white"/>',
             f'<text x="340" y="22" font-size="15">Simulated, not measured: {title}</text>',
             '<text x="340" y="42">Speed-up, with the time of a step and the efficiency; dashed is ideal</text>',
             '<text x="340" y="362">ranks</text>',
             line([point(step, 1) for step in steps], 'stroke="#aaa" stroke-dasharray="5"'),
             line(points, 'stroke="#2166ac" stroke-width="2"')]
    for step, (x, y) in zip(steps, points):
        lines += [f'<circle cx="{x}" cy="{y}" r="4" fill="#2166ac"/><text x="{x}" y="344">{step.ranks}</text>',
                  f'<text x="{x + 14}" y="{y + 22}">{1e3 * step.seconds:.1f} ms, '
                  f'{efficiency(step, steps[0]):.0%}</text>']
    file.write_text("\n".join([*lines, "</svg>\n"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--ranks", nargs="+", type=int, default=[8, 64, 16, 32, 8, 64, 128, 256, 8, 64],
                        help="powers of two, in turn; of a count's runs, the one with the median step is kept")
    parser.add_argument("--cells", type=int, default=100, help="along each edge")
    parser.add_argument("--method", default="hierarchical", help="of decomposePar")
    parser.add_argument("--cores", type=int, default=16, help="of a host, which share its link")
    parser.add_argument("--latency", type=float, default=2, help="between hosts, in microseconds")
    parser.add_argument("--bandwidth", type=float, default=100, help="of a host's link, in Gbit/s")
    parser.add_argument("--overhead", type=float, default=0.5, help="of a send or a receive, in microseconds")
    parser.add_argument("--chart", type=Path, help="draw the speed-up in this SVG file")
    options = parser.parse_args()
    runs: dict[str, list[Step]] = {name: [] for name in TIMINGS}
    with tempfile.TemporaryDirectory(prefix="halocline-") as scratch:
        case = cavity(Path(scratch) / "case", options.cells)
        case.set("controlDict", f"deltaT {0.5 / options.cells}; endTime {0.5 / options.cells * STEPS.stop};")
        case.ours("blockMesh")
        for ranks in options.ranks:
            record(case, ranks, options.method)
            for name, series in runs.items():
                series.append(simulate(case, name, ranks, options))
                print(f"{ranks} ranks, {name}: {1e3 * series[-1].seconds:.1f} ms", flush=True)
    steps = {name: medians(series) for name, series in runs.items()}
    print("ranks  pressure iterations  messages  reductions  computing  simulated step  efficiency  timed")
    for name, series in steps.items():
        for step in series:
            print(f"{step.ranks:5} {step.iterations:20.1f} {step.messages:9.0f} {step.reductions:11.1f}"
                  f" {1e3 * step.computing:7.1f} ms {1e3 * step.seconds:12.1f} ms"
                  f" {efficiency(step, series[0]):11.0%}  {name}")
    if options.chart and len(steps["fastest"]) > 1:
        write_scaling_chart(options.chart, steps["fastest"], f"{options.cells ** 3:,} cells, {options.latency:g} µs "
                            f"and {options.bandwidth:g} Gbit/s between hosts of {options.cores} cores")


if __name__ == "__main__":
    main()
