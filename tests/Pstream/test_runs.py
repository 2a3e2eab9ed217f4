"""How runs start, end and report."""
import csv
import json
import os
import re
import shutil
import unittest
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

from launch import OPEN_MPI, PROGRAM, launch
from support.foam import SOURCE, CaseTest


class RunTest(CaseTest):
    def passing(self, *arguments, **environment):
        result = launch(*arguments, **environment)
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout


class LifeCycle(RunTest):
    def test_launcher_options_are_removed(self):
        words = "-np 2 -case a -p4amslave -p4pg f -p4wd d -p4yourname n b -machinefile m".split()
        self.assertEqual(self.passing(2, "arguments", *words), "-case;a;b; threads 0\n")

    def test_a_host_program_owns_mpi(self):
        output = self.passing(4, "hosted")
        self.assertEqual((output.count("half of 2"), output.count("Pstream has been shut down")), (2, 2))
        self.assertEqual(len(output.splitlines()), 4, output)

    def test_thread_level_from_the_environment(self):
        output = self.passing(2, "arguments", HALOCLINE_MPI_THREAD="Mpi_Thread_Multiple")
        self.assertEqual(output, " threads 1\n")
        for word, warning in (("many", "is 'many'"), ("SINGLE", "lower than the funneled")):
            self.assertEqual(self.passing(2, "arguments", HALOCLINE_MPI_THREAD=word).count(warning), 1)

    def test_threads(self):
        for level in ("serialized", "multiple"):
            self.assertEqual(self.passing(2, "threads", HALOCLINE_MPI_THREAD=level, HALOCLINE_CHECK=1), "")
        self.assertEqual(self.passing(3, "threads", HALOCLINE_TRANSPORT="mpi"), "")

    def test_bad_settings_are_refused_once(self):
        for name, value in (("MPI_BUFFER_SIZE", "20MB"), ("HALOCLINE_TRANSPORT", "tcp")):
            self.assert_refused(launch(3, "output", **{name: value}), f"{name} is '{value}'")

    def test_start_up_is_traced_and_shared_memory_gives_way(self):
        self.assertEqual(self.passing(2, "arguments", HALOCLINE_VERBOSE=1).count("transport shared"), 2)
        if OPEN_MPI:
            output = self.passing(2, "late", 0, HALOCLINE_VERBOSE=1, OMPI_MCA_osc="^sm")
            self.assertEqual(output.count("transport mpi"), 2)

    @unittest.skipIf(not OPEN_MPI or any(Path("/sys/class").glob("infiniband/*")), "needs Open MPI and no fabric")
    def test_one_host_looks_for_no_fabric_unless_the_user_chooses(self):
        unset = {name: value for name, value in os.environ.items() if name not in ("OMPI_MCA_pml", "OMPI_MCA_btl")}
        with mock.patch.dict(os.environ, unset, OMPI_MCA_pml_base_verbose="10", clear=True):
            self.assertNotIn("component cm", self.passing(2, "arguments"))
            self.assertIn("component cm", self.passing(2, "arguments", OMPI_MCA_pml="ob1,cm"))

    def test_memory_stays_flat(self):
        output = self.passing(2, "churn", 3000, HALOCLINE_CHECK=1, HALOCLINE_SHARED_BYTES=200000)
        self.assertLess(max(map(int, re.findall(r"grew by (-?\d+)", output))), 20000, output)


class Endings(RunTest):
    def assert_ends(self, ranks, how, who, code, message=None, **environment):
        result = launch(ranks, "stop", how, who, **environment)
        if result.returncode == 77:
            self.skipTest(result.stdout)
        self.assertEqual(result.returncode, code, result.stdout)
        self.assertLess(result.seconds, 30, "the run only ended when its busy ranks did")
        if message:
            self.assertEqual(len(re.findall(rf"\[[{who}]\] FATAL ERROR: {message}", result.stdout)), 1, result.stdout)
        if OPEN_MPI:
            self.assertEqual(len(result.stdout.splitlines()), int(bool(message)), result.stdout)

    def test_one_message_from_one_some_or_all(self):
        for transport in ("shared", "mpi"):
            for who in ("3", "12", "0123"):
                self.assert_ends(4, "handled", who, 7, "the cause", HALOCLINE_TRANSPORT=transport)

    @unittest.skipUnless(OPEN_MPI, "the two hosts are made for Open MPI")
    def test_one_message_across_hosts(self):
        for who in ("3", "0123"):
            self.assert_ends("two hosts", "handled", who, 7, "the cause")

    def test_an_unfinished_line_is_not_lost(self):
        self.assert_refused(launch(1, "lastWords"), "half a line\n", "the cause")

    def test_batched_lines_are_not_lost(self):
        lines = "".join(f"line {number}\n" for number in range(100))
        self.assertEqual(launch(2, "batched", "print").stdout, lines + "[0] after\n")
        for ending in ("exit", "throw", "crash", "hang"):
            result = launch(3, "batched", ending)
            self.assertTrue(result.stdout.startswith(lines), f"{ending}: {result.stdout}")
            self.assertEqual(result.returncode == 0, ending == "exit", result.stdout)

    def test_exit_and_abort(self):
        self.assert_ends(3, "exit", "2", 5)
        self.assert_ends(3, "abort", "1", 1)

    def test_an_exception_that_nobody_reports(self):
        self.assert_ends(3, "ignored", "2", 1, "an exception ended the parallel run")
        self.assert_ends(2, "swallowed", "1", 1, "an exception ended the parallel run")


class Reports(RunTest):
    def test_output_comes_in_whole_lines(self):
        expected = ["only 1"]
        for rank in range(3):
            expected += [f"[{rank}] begun by {rank}", f"[{rank}] second line"] * 20
            expected += [f"[{rank}] unfinished", f"[{rank}] at exit"]
        self.assertEqual(sorted(self.passing(3, "output").splitlines()), sorted(expected))

    def test_warn_comm(self):
        output = self.passing(1, "warnComm")
        self.assertEqual(output.count("but warnComm is 2"), 1)
        self.assertRegex(output, r"scenarios\.cpp:\d+ with the value 42.5 is on communicator 0")
        self.assertRegex(output, r"allReduceNative[\s\S]*warnComm.*scenarios")

    def test_a_stall_is_reported_once_and_the_run_goes_on(self):
        for transport, awaited in (("shared", "rank 0"), ("mpi", "the other ranks")):
            output = self.passing(2, "late", 1, HALOCLINE_STALL_SECONDS=0.3, HALOCLINE_TRANSPORT=transport)
            for pattern in (rf"\[1\] Warning: reduce at \S+scenarios.cpp:\d+ has waited 0.3 s for {awaited}",
                            r"\[0\] Warning: UIPstream::read at .* for the message from rank 1 with tag 1"):
                self.assertEqual(len(re.findall(pattern, output)), 1, output)

    def test_a_slow_rank_is_no_deadlock(self):
        self.assertEqual(self.passing(3, "late", 2, HALOCLINE_CHECK=1), "")

    def test_a_crash_prints_its_rank_and_a_trace(self):
        result = launch(3, "crash")
        if "Sanitizer" in result.stdout:
            self.skipTest("the sanitizer has its own handler")
        source = (SOURCE / "tests/Pstream/programs/scenarios.cpp").read_text()
        line = source[:source.index("// The crash")].count("\n") + 1
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual(result.stdout.count("crashed"), 1, result.stdout)
        self.assertRegex(result.stdout, r"rank 1 crashed with SIGSEGV .* during reading of T\n"
                         rf"  \S*readThrough at \S*scenarios.cpp:{line}\n  \S*crash at .*\n  main at ")

    def test_a_broken_heap_a_wild_call_and_an_exception_are_traced_too(self):
        source = (SOURCE / "tests/Pstream/programs/scenarios.cpp").read_text()
        for how, cause in ("heap", "SIGABRT"), ("call", "SIGSEGV"), ("exception", "basic_string::at"):
            result = launch(2, "awkwardCrash", how)
            if "Sanitizer" in result.stdout or "runtime error:" in result.stdout:
                continue
            line = source[:source.index(f"the crash by {how}")].count("\n") + 1
            self.assertNotEqual(result.returncode, 0)
            self.assertEqual(result.stdout.count("FATAL ERROR"), 1, result.stdout)
            self.assertRegex(result.stdout, rf"\[1\] FATAL ERROR: .*{cause}(.*\n)+.* at \S*scenarios.cpp:{line}\n")

    def test_timers_nest_and_show_the_spread(self):
        folder = self.scratch()
        output = self.passing(3, "timed", HALOCLINE_PROFILE=folder)
        self.assertRegex(output, r"barrier at \S+scenarios.cpp:\d+ \(meeting of all\)")
        rows = {row[67:]: row[:67].split() for row in (folder / "timers.txt").read_text().splitlines()[2:]}
        calls, _, least, mean, most, slowest, waiting = map(float, rows["    solve p"])
        self.assertEqual((calls, least, slowest, waiting), (3, 0, 2, 0))
        self.assertGreaterEqual(most, 0.15)
        self.assertAlmostEqual(mean, most / 3, places=3)
        self.assertGreater(float(rows["  step"][6]), 0)
        events = json.loads((folder / "timeline.json").read_text())["traceEvents"]
        self.assertEqual([event["pid"] for event in events if event["name"] == "solve p"], [2, 2, 2])

    def test_profile(self):
        folder = self.scratch()
        program = shutil.copy(PROGRAM, folder / "a<&>b")
        output = self.passing(3, "profiled", program=program, HALOCLINE_PROFILE=folder / "new")
        self.assertRegex(output, r" 9 +1800 .* UOPstream::write at \S+scenarios.cpp:\d+")
        least, most, awaited = re.search(r" 3 +24 +(\S+) +\S+ +(\S+) +(\d) +reduce at", output).groups()
        self.assertEqual(awaited, "2")
        self.assertLess(float(least), float(most))

        totals = list(csv.DictReader((folder / "new/ranks.tsv").read_text().splitlines()[1:], delimiter="\t"))
        self.assertEqual([(row["messages"], row["bytes"], row["reductions"]) for row in totals],
                         [("3", "300", "1"), ("3", "600", "1"), ("3", "900", "1")])

        trace = json.loads((folder / "new/timeline.json").read_text())
        calls = [event for event in trace["traceEvents"] if event["ph"] == "X"]
        self.assertLessEqual(len(calls), 200000)
        self.assertEqual(len(calls) + trace["otherData"]["shortCallsLeftOut"], 3 * 80009)
        self.assertIn('a"b\\c<d>&\t.cpp:3', {event["args"]["at"] for event in calls})

        picture = ElementTree.parse(folder / "new/traffic.svg")
        texts = [element.text for element in picture.iter()]
        self.assertIn("2 to 0: 900 bytes in 3 messages", texts)
        self.assertIn("Bytes sent between the ranks of a<&>b", texts)

    @unittest.skipUnless(OPEN_MPI, "other MPIs spin, which is slow with so many ranks")
    def test_consensus_sends_to_neighbours_alone(self):
        for ranks in (8, 18):
            folder = self.scratch()
            self.passing(ranks, "consensus", HALOCLINE_PROFILE=folder)
            rows = (folder / "ranks.tsv").read_text().splitlines()[2:]
            self.assertEqual([row.split("\t")[1] for row in rows], ["6"] * ranks)


if __name__ == "__main__":
    unittest.main()
