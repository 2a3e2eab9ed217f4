"""Runs that are stopped, killed or moved to another rank count finish with the right answer.

HALOCLINE_KILLS sets the number of kills in each layout.
"""
import contextlib
import os
import random
import signal
import subprocess
import time
import unittest

from support.flows import FlowTest
from support.foam import execute
from workflow.variants import FLOW, VARIANTS


def children_of(pid):
    return [int(child) for child in execute(["pgrep", "-P", pid], check=False).stdout.split()]


class Restart(FlowTest):
    @contextlib.contextmanager
    def running(self, case, ranks, steps):
        """The launcher of an icoFoam run that has begun that many steps, or has ended."""
        command = [str(word) for word in ("timeout", 100, *case.command("icoFoam", ranks=ranks))]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            for line in process.stdout:
                steps -= line.startswith("Time = ")
                if steps == 0:
                    break
            yield process
            process.log = process.communicate()[0]

    def ranks_of(self, process):
        return [rank for launcher in children_of(process.pid) for rank in children_of(launcher)]

    def test_half_on_three_ranks_and_half_on_two_with_no_processor_folders(self):
        case = VARIANTS["warped_cavity"](self)[0]
        serial = self.solved(case, "icoFoam")
        case.append("system/controlDict", "endTime 0.04; writeInterval 1;")
        case.run("icoFoam", ranks=3)
        case.append("system/controlDict", "endTime 0.1;")
        case.run("icoFoam", ranks=2)
        self.assertEqual(list(case.path.glob("processor*")), [])
        self.assert_fields_agree(case, serial, FLOW, 1e-8)

    def test_kills_at_random_moments(self):
        template = self.cavity((10, 10, 10), steps=30)
        template.append("system/controlDict", "writeInterval 1; purgeWrite 1; writeFormat ascii; writePrecision 17;")
        serial = self.solved(template, "icoFoam")
        chance = random.Random(7)
        for decomposed in (True, False) * int(os.environ.get("HALOCLINE_KILLS", 2)):
            case = self.new_case(template)
            if decomposed:
                case.decompose(2)
            with self.running(case, 2, 1) as process:
                ranks = self.ranks_of(process)
                time.sleep(chance.uniform(0, 0.12))
                for pid in ranks[:chance.choice((1, 2))]:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
            case.run("icoFoam", ranks=2)
            if decomposed:
                case.run("reconstructPar", "-latestTime")
            self.assert_fields_agree(case, serial, FLOW, 1e-8)

    def test_signal_to_one_rank_makes_all_write_and_stop(self):
        template = self.cavity(steps=100000)
        template.decompose(3)
        for sent in (signal.SIGTERM, signal.SIGUSR1):
            case = self.new_case(template)
            with self.running(case, 3, 3) as process:
                os.kill(self.ranks_of(process)[-1], sent)
            self.assertEqual(process.returncode, 0, process.log)
            written = {tuple(case.times(f"processor{rank}")) for rank in range(3)}
            self.assertEqual([len(times) for times in written], [2])

    def test_stop_at_write_now_takes_effect(self):
        case = self.cavity(steps=100000)
        case.append("system/controlDict", "runTimeModifiable true;")
        with self.running(case, 2, 3) as process:
            case.append("system/controlDict", "stopAt writeNow;")
        self.assertEqual(process.returncode, 0, process.log)
        self.assertEqual(len(case.times()), 2)
        self.assertLess(float(case.times()[-1]), 2000)

    def test_purge_write_leaves_the_same_times_on_each_rank(self):
        case = self.cavity()
        case.append("system/controlDict", "writeInterval 1; purgeWrite 1;")
        case.decompose(4)
        case.run("icoFoam", ranks=4)
        self.assertEqual([case.times(f"processor{rank}") for rank in range(4)], [["0", "0.1"]] * 4)

    def test_time_cut_short_on_one_rank_is_named_and_passed_over(self):
        case = self.cavity()
        serial = self.solved(case, "icoFoam")
        case.append("system/controlDict", "writeInterval 1; endTime 0.06;")
        case.decompose(3)
        case.run("icoFoam", ranks=3)
        damaged = case / "processor2/0.06/U"
        damaged.write_bytes(damaged.read_bytes()[:900])
        case.append("system/controlDict", "endTime 0.1;")
        self.assertIn("processor2/0.06/U", case.run("icoFoam", ranks=3).stdout)
        case.run("reconstructPar", "-latestTime")
        self.assert_fields_agree(case, serial, FLOW, 1e-8)


if __name__ == "__main__":
    unittest.main()
