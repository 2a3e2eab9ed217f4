"""Fits a line by gradient descent to points that are spread over the ranks, through ctypes alone.

    . <prefix>/etc/bashrc
    mpirun -np 4 python3 regression.py points.txt checkpoint_dir=saved

The file has "x y" on each line. Launched again after a crash, the job carries on from its checkpoint.
"""
import ctypes
import json
import os
import sys
from pathlib import Path

DOUBLE, SUM = 7, 2
STEPS_BETWEEN_CHECKPOINTS = 100
MOST_CHECKPOINTS = 1000

LIBRARY = next(Path(os.environ["HALOCLINE_DIR"]).glob("lib*/**/libhalocline_rabit.so"))
rabit = ctypes.CDLL(str(LIBRARY))


def total(values: list[float]) -> list[float]:
    buffer = (ctypes.c_double * len(values))(*values)
    rabit.RabitAllreduce(buffer, ctypes.c_size_t(len(values)), DOUBLE, SUM, None, None)
    return list(buffer)


def save(model: list[float]) -> None:
    text = json.dumps(model).encode()
    rabit.RabitCheckPoint(text, ctypes.c_ulong(len(text)), None, ctypes.c_ulong(0))


def load(fresh: list[float]) -> list[float]:
    data, length = ctypes.c_void_p(), ctypes.c_ulong()
    if rabit.RabitLoadCheckPoint(ctypes.byref(data), ctypes.byref(length), None, None) == 0:
        return fresh
    return list(json.loads(ctypes.string_at(data, length.value)))


def main() -> None:
    words = [os.fsencode(word) for word in sys.argv]
    rabit.RabitInit(len(words), (ctypes.c_char_p * len(words))(*words))
    lines = Path(sys.argv[1]).read_text().splitlines()[rabit.RabitGetRank()::rabit.RabitGetWorldSize()]
    points = [[float(word) for word in line.split()] for line in lines if line.strip()]

    # One over the trace of the Hessian is a step that cannot overshoot.
    step = 1 / total([sum(1 + x * x for x, _ in points)])[0]
    slope, intercept, change = load([0.0, 0.0, 1.0])
    while change > 1e-12 and rabit.RabitVersionNumber() < MOST_CHECKPOINTS:
        for _ in range(STEPS_BETWEEN_CHECKPOINTS):
            errors = [(x, slope * x + intercept - y) for x, y in points]
            gradient = total([sum(x * error for x, error in errors), sum(error for _, error in errors)])
            slope, intercept = slope - step * gradient[0], intercept - step * gradient[1]
            change = step * max(abs(part) for part in gradient)
        save([slope, intercept, change])
    if rabit.RabitGetRank() == 0:
        rabit.RabitTrackerPrint(f"slope {slope!r} intercept {intercept!r}".encode())
    rabit.RabitFinalize()


if __name__ == "__main__":
    main()
