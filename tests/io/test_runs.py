"""Kills, signals, edits and damaged times, on a solver whose fields must equal their time."""
import os
import random
import re
import shutil
import signal
import subprocess
import time
import unittest

from support.foam import BUILD, MPIRUN, Case, CaseTest, execute, needs_openfoam, read_internal

COUNTER = BUILD / "tests/bin/counter"
LAYOUTS = (None, 3)


class CounterTest(CaseTest):
    def counter_case(self, ranks, settings=""):
        """One tetrahedron a rank."""
        case = self.new_case(name="my case")
        case.write("system/controlDict", "startFrom latestTime; stopAt endTime; endTime 4; deltaT 1;"
                   f"writeControl timeStep; writeInterval 1; writePrecision 12; {settings}")
        for folder in self.folders(ranks):
            for name, text in {"points": "4((0 0 0) (1 0 0) (0 1 0) (0 0 1))", "owner": "4{0}",
                               "faces": "4(3(0 2 1) 3(0 1 3) 3(1 2 3) 3(2 0 3))", "neighbour": "0()",
                               "boundary": "1(all { type wall; nFaces 4; startFace 0; })"}.items():
                case.write(f"{folder}/constant/polyMesh/{name}", text)
            for name in "ab":
                case.write(f"{folder}/0/{name}", "dimensions [0 0 0 0 0 0 0]; internalField uniform 0;"
                           "boundaryField { all { type zeroGradient; } }", "volScalarField")
        return case

    @staticmethod
    def folders(ranks):
        return [f"processor{rank}" for rank in range(ranks)] if ranks else ["."]

    def launch(self, case, ranks):
        """The launcher and its ranks' process ids, once they are all stepping."""
        process = subprocess.Popen([str(word) for word in case.command(COUNTER, ranks=ranks)], text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.addCleanup(process.stdout.close)
        self.addCleanup(process.terminate)
        pids = []
        while len(pids) < (ranks or 1):
            line = process.stdout.readline()
            self.assertTrue(line, "the run ended before it began")
            pids += map(int, re.findall(r"pid (\d+)", line))
        return process, pids

    def assert_counted(self, case, ranks, times):
        for folder in self.folders(ranks):
            self.assertEqual(case.times(folder), [str(value) for value in times])
            for value in times:
                for name in "ab":
                    self.assertEqual(read_internal(case / folder / str(value) / name), [value])

    def assert_ended_together(self, process, case, ranks):
        output = process.communicate(timeout=60)[0]
        self.assertEqual(process.returncode, 0, output)
        ends = re.findall(r"ends at (\S+)", output)
        self.assertEqual(ends, ends[:1] * (ranks or 1), output)
        self.assert_counted(case, ranks, [0, int(ends[0])])
        return output


class Launching(CounterTest):
    def test_help_lists_the_options(self):
        self.assertRegex(execute([COUNTER, "-help"]).stdout, r"(?s)-rewrite.*-case DIR.*-parallel")

    def test_a_bad_command_line_is_refused_once(self):
        case = self.counter_case(None)
        result = execute([MPIRUN, "-np", 4, *case.command(COUNTER)], check=False)
        self.assert_refused(result, "without -parallel")
        self.assert_refused(case.run(COUNTER, "-bogus", ranks=2, check=False), "'-bogus'")
        self.assertEqual(case.times(), ["0"])

    def test_other_rank_counts_are_refused(self):
        case = self.counter_case(4)
        for ranks in (3, 5):
            self.assert_refused(case.run(COUNTER, ranks=ranks, check=False),
                                f"has 4 processor folders but the run has {ranks} ranks", "-force")
        (case / "processor4").mkdir()
        self.assert_refused(case.run(COUNTER, ranks=4, check=False), "processor4 and any after it are stale")
        (case / "processors4").mkdir()
        self.assert_refused(case.run(COUNTER, ranks=4, check=False), "collated")

    def test_parts_of_another_decomposition_are_refused(self):
        case = self.counter_case(2)
        case.write("processor1/constant/polyMesh/boundary", "2(all { type wall; nFaces 3; startFace 0; }"
                   "cut { type processor; nFaces 1; startFace 3; myProcNo 1; neighbProcNo 0; })")
        self.assert_refused(case.run(COUNTER, ranks=2, check=False), "different decompositions")

    def test_a_mesh_in_a_time_folder_is_refused(self):
        case = self.counter_case(None)
        shutil.copytree(case / "constant/polyMesh", case / "0/polyMesh")
        self.assert_refused(case.run(COUNTER, check=False), "0/polyMesh")


class Restarting(CounterTest):
    def test_purging_leaves_the_same_times_on_every_rank(self):
        for ranks in (None, 1, 4, 7):
            case = self.counter_case(ranks, "purgeWrite 1; writeFormat binary; writeCompression on;")
            case.run(COUNTER, ranks=ranks)
            self.assert_counted(case, ranks, [0, 4])

    def test_damaged_times_are_named_passed_over_and_kept(self):
        for ranks in LAYOUTS:
            case = self.counter_case(ranks)
            case.run(COUNTER, ranks=ranks)
            last = case / self.folders(ranks)[-1]
            os.truncate(last / "4/a", 250)
            (last / "3/b").unlink()
            output = case.run(COUNTER, ranks=ranks).stdout
            self.assertRegex(output, r"Passing over time 4.*4/a.*\n.*Passing over time 3.*3/b is missing")
            self.assertIn("starts at 2", output)
            self.assert_counted(case, ranks, range(5))
            self.assertEqual((last / "4.incomplete/a").stat().st_size, 250)

    def test_a_named_start_never_mixes_states(self):
        case = self.counter_case(2)
        case.run(COUNTER, ranks=2)
        case.append("system/controlDict", "startFrom startTime; startTime 3;")
        (case / "processor1/3/b").unlink()
        self.assert_refused(case.run(COUNTER, ranks=2, check=False), "processor1/3/b is missing")
        case.append("system/controlDict", "startTime 2.5;")
        self.assert_refused(case.run(COUNTER, ranks=2, check=False), "there is no time 2.5")

    def test_kills_at_random_moments_never_cost_the_run(self):
        moments = random.Random(1)
        for ranks in LAYOUTS:
            case = self.counter_case(ranks, "purgeWrite 1; endTime 1e5;")
            for _ in range(4):
                process, pids = self.launch(case, ranks)
                time.sleep(moments.uniform(0.02, 0.1))
                os.kill(moments.choice(pids), signal.SIGKILL)
                process.communicate(timeout=60)
            case.append("system/controlDict", "stopAt writeNow;")
            end = int(re.search(r"ends at (\d+)", case.run(COUNTER, ranks=ranks).stdout)[1])
            self.assertGreater(end, 1)
            for folder in self.folders(ranks):
                for name in "ab":
                    self.assertEqual(read_internal(case / folder / str(end) / name), [end])
                self.assertEqual(list((case / folder).glob(".*")), [])

    def test_a_signal_to_one_rank_ends_all_at_one_step(self):
        for ranks, number in ((None, signal.SIGTERM), (3, signal.SIGTERM), (2, signal.SIGUSR1)):
            case = self.counter_case(ranks, "endTime 1e9; writeInterval 1e9; timePrecision 12;")
            process, pids = self.launch(case, ranks)
            os.kill(pids[-1], number)
            self.assertEqual(self.assert_ended_together(process, case, ranks).count("signal"), 1)

    def test_an_edit_reaches_all_ranks_at_one_step(self):
        case = self.counter_case(4, "endTime 1e9; writeInterval 1e9; timePrecision 12;")
        process, _ = self.launch(case, 4)
        case.append("system/controlDict", "stopAt writeNow;")
        self.assert_ended_together(process, case, 4)

    def test_a_full_disk_leaves_earlier_times_whole(self):
        case = self.counter_case(None, "endTime 1000;")
        disk, kept = self.scratch(), Case(self.scratch() / "kept")
        script = 'mount -t tmpfs -o size=128k none "$1" || exit 77; cp -r "$2"/. "$1"; "$3" -case "$1"; ' \
                 'status=$?; cp -r "$1" "$4"; exit $status'
        if execute(["unshare", "-rm", "true"], check=False).returncode != 0:
            self.skipTest("no private mount namespace")
        result = execute(["unshare", "-rm", "sh", "-c", script, "sh", disk, case.path, COUNTER,
                          kept.path], check=False)
        if result.returncode == 77:
            self.skipTest("no private tmpfs")
        self.assert_refused(result, "No space left on device")
        self.assertGreater(len(kept.times()), 2)
        self.assert_counted(kept, None, range(len(kept.times())))


@needs_openfoam
class WithOpenFoam(CounterTest):
    def solved_cavity(self):
        case = self.tutorial("cavity")
        case.append("system/controlDict", "endTime 0.06; writeInterval 1; startFrom latestTime;")
        case.run_openfoam("blockMesh")
        case.run_openfoam("icoFoam")
        return case

    def test_its_half_written_times_are_passed_over(self):
        case = self.solved_cavity()
        (case / "0.06/p").unlink()
        os.truncate(case / "0.04/phi", 0)
        output = case.run(COUNTER, "-fields", "(U p)").stdout
        self.assertRegex(output, r"(?s)0.06/p is missing.*0.04/phi.*starts at 0.02")

    def test_it_continues_from_files_that_we_have_rewritten(self):
        reference = self.solved_cavity()
        reference.append("system/decomposeParDict", "method simple; coeffs { n (1 2 1); }")
        reference.run_openfoam("decomposePar", "-latestTime")
        reference.append("system/controlDict", "endTime 0.08;")
        cases = [self.new_case(reference) for _ in range(2)]
        for case, style in zip(cases, ("writeFormat binary;", "writeFormat ascii; writeCompression on;")):
            case.append("system/controlDict", f"{style} writePrecision 17;")
            case.run(COUNTER, "-rewrite", ranks=2)
        for case in (reference, *cases):
            case.run_openfoam("icoFoam", ranks=2)
        for case in cases:
            self.assertEqual(case.field("U", "processor1/0.08"), reference.field("U", "processor1/0.08"))


if __name__ == "__main__":
    unittest.main()
