"""Runs PstreamPrograms."""
import os
import time

from support.foam import BUILD, MPIRUN, SOURCE, execute

PROGRAM = BUILD / "tests" / "bin" / "PstreamPrograms"
OPEN_MPI = "open-mpi" in execute([MPIRUN, "--version"]).stdout

# Each test chooses these for itself.
for variable in ("HALOCLINE_CHECK", "HALOCLINE_TRANSPORT"):
    os.environ.pop(variable, None)


def launch(ranks, *arguments, program=PROGRAM, timeout=50, **environment):
    """The finished process, with its `seconds`. `ranks` is a number or "two hosts"."""
    launcher = [SOURCE / "tests/support/twoHosts.sh"] if ranks == "two hosts" else [MPIRUN, "-np", ranks]
    start = time.monotonic()
    result = execute([*launcher, program, *arguments], check=False, timeout=timeout,
                     env={name: str(value) for name, value in environment.items()})
    result.seconds = time.monotonic() - start
    return result
