"""Each wrong program ends with its message and its own line, and its twin passes in silence."""
import re
import unittest
from pathlib import Path

from launch import OPEN_MPI, launch


def expectations():
    name = None
    lines = (Path(__file__).parent / "programs" / "mistakes.cpp").read_text().splitlines()
    for number, line in enumerate(lines, 1):
        if function := re.fullmatch(r"void (\w+)\(bool wrong\)", line):
            name = function[1]
        if comment := re.fullmatch(r" +// (fails|warns|checked|checkWarns): (.*)", line):
            yield name, comment[1], comment[2], number + 1


class Mistakes(unittest.TestCase):
    def assert_explained(self, name, kind, phrase, line, ranks=3, **environment):
        result = launch(ranks, "wrong", name, HALOCLINE_CHECK=int(kind.startswith("check")), **environment)
        self.assertIn(phrase, result.stdout)
        self.assertRegex(result.stdout, rf"mistakes\.cpp:{line}\b")
        self.assertEqual(result.returncode, 0 if kind.lower().endswith("warns") else 1, result.stdout)
        self.assertEqual(len(re.findall(r"^(\[\d\] |Warning)", result.stdout, re.M)), 1, result.stdout)
        self.assertLess(result.seconds, 25, "the run only ended when its busy rank did")

    def test_wrong_programs(self):
        self.assertGreaterEqual(len(list(expectations())), 25)
        for expectation in expectations():
            with self.subTest(expectation[0]):
                self.assert_explained(*expectation)

    def test_corrected_twins(self):
        for name, *_ in expectations():
            with self.subTest(name):
                result = launch(3, "right", name, HALOCLINE_CHECK=1)
                self.assertEqual((result.returncode, result.stdout), (0, ""))

    def test_shared_memory_catches_mismatches_without_the_checker(self):
        for name in ("differentOperators", "differentTypes", "differentCounts", "skippedReduction"):
            result = launch(3, "wrong", name)
            self.assertEqual(result.returncode, 1, name)
            self.assertEqual(result.stdout.count("is in another collective"), 1, result.stdout)

    def test_plans_and_collectives_on_the_mpi_transport(self):
        for expectation in expectations():
            if expectation[0] in ("skippedExchange", "differentFields", "swappedSums", "differentRoots",
                                  "oneRankDoesNotBlock", "skippedReduction"):
                self.assert_explained(*expectation, HALOCLINE_TRANSPORT="mpi")

    @unittest.skipUnless(OPEN_MPI, "the two hosts are made for Open MPI")
    def test_deadlock_across_hosts(self):
        result = launch("two hosts", "wrong", "smallSendsFirst", HALOCLINE_CHECK=1)
        if result.returncode == 77:
            self.skipTest(result.stdout)
        self.assertEqual(result.stdout.count("deadlock:"), 1, result.stdout)
        self.assertEqual(result.stdout.count("waits for"), 4, result.stdout)


if __name__ == "__main__":
    unittest.main()
