"""Reports on a solver's mistakes name its line, the field and the cell, and the corrected twins pass in silence."""
import json
import re
import unittest
from pathlib import Path

from support.foam import BUILD, MPIRUN, SOURCE, CaseTest, execute

LINES = {name: rf"\S*{re.escape(file.name)}:{number}" for file in Path(__file__).parent.glob("*.cpp")
         for number, line in enumerate(file.read_text().splitlines(), 1)
         for name in re.findall(r"; // (\w+)$", line)}
TRANSPORTS = ({}, {"HALOCLINE_TRANSPORT": "mpi"})


def launch(name, kind, ranks, **environment):
    command = [BUILD / "tests/bin/wrongSolvers", name, kind]
    return execute([MPIRUN, "-np", ranks, *command, "-parallel"] if ranks > 1 else command, check=False, timeout=60,
                   env={"HALOCLINE_CHECK": "1", **{key: str(value) for key, value in environment.items()}})


class Mistakes(CaseTest):
    def assert_explained(self, name, ranks, *patterns, fails=True, **environment):
        wrong = launch(name, "wrong", ranks, **environment)
        for pattern in patterns:
            self.assertRegex(wrong.stdout, pattern.format(**LINES))
        self.assertEqual(wrong.returncode, int(fails), wrong.stdout)
        self.assertEqual(len(re.findall("FATAL ERROR|Warning", wrong.stdout)), 1, wrong.stdout)
        right = launch(name, "right", ranks, **{key: value for key, value in environment.items() if "TRANSPORT" in key})
        self.assertEqual((right.returncode, right.stdout.count("Warning")), (0, 0), right.stdout)

    def test_stale_ghosts(self):
        report = r"fvc::interpolate at {stale} reads T, whose cell 24 at .* changed to 5 on rank 0.* still has 1"
        self.assert_explained("staleGhosts", 2, report)
        self.assert_explained("staleCyclic", 1, report)

    def test_swapped_ghosts_of_one_type(self):
        for transport in TRANSPORTS:
            output = launch("swappedGhosts", "wrong", 2, **transport).stdout
            for field, rank in ("T", 1), ("other", 0):
                self.assertRegex(output, rf"{LINES['ghosts']} \(\w+ of {field}\) meets .* field on rank {rank}")
        self.assertNotIn("Warning", launch("swappedGhosts", "right", 2).stdout)

    def test_the_first_value_that_is_not_finite(self):
        for ranks in (1, 3):
            self.assert_explained("negativeRoot", ranks,
                                  r"sqrt\(T\), made at {root}, is -?nan in cell 42 at \(2.5 5.5 0.5\)")
        self.assert_explained("infiniteSource", 2, r"heating, read by an equation at {source}.* is inf in cell 45 at")
        self.assert_explained("hiddenByMaximum", 2, r"T, read by gMax at {hidden}, is nan in cell 42 at")

    def test_any_error_of_the_library_names_the_line(self):
        for ranks in (1, 2):
            self.assert_explained("unlikeDimensions", ranks, r"dimensions differ.*\n  thrown at {unlike}\n")

    def test_a_deadlock_names_the_lines_and_the_field(self):
        self.assert_explained("skippedMaximum", 3, r"ranks 0, 2: reduce at {maximum} \(gMax of T\)",
                              r"rank 1: \S+ at {gradient} \(fvc::grad of T\)")

    def test_swapped_fields(self):
        self.assert_explained("swappedFields", 3, r"rank 0 calls .* at {sums} \(gSum of T\)",
                              r"rank 1 calls .* at {sums} \(gSum of other\)", fails=False)

    def test_swapped_lines_with_one_field(self):
        for transport in TRANSPORTS:
            self.assert_explained("swappedLines", 3, r"rank 0 calls .* at {before} \(gMax of T\)",
                                  r"rank 1 calls .* at {after} \(gMax of T\)", fails=False, **transport)

    def test_swapped_calls_at_one_offset_of_two_libraries(self):
        self.assert_explained("swappedPlugins", 2, "rank 0 calls .* at {heat} ", "rank 1 calls .* at {mass} ",
                              fails=False)

    def test_one_line_may_be_reached_in_different_ways(self):
        result = launch("twoWaysToOneLine", "right", 3)
        self.assertIn("twice the peak is 2\n", result.stdout)
        self.assertEqual((result.returncode, result.stdout.count("Warning")), (0, 0), result.stdout)

    def test_sums_over_different_patches(self):
        for transport in TRANSPORTS:
            self.assert_explained("skippedPatches", 2, "over different patches", r"{patch} \(gSum of T on bottom\)",
                                  r"{patch} \(gSum of T on top\)", **transport)

    def test_a_stall_needs_no_checker(self):
        output = launch("lateSolve", "wrong", 2, HALOCLINE_CHECK=0, HALOCLINE_STALL_SECONDS=0.3).stdout
        self.assertRegex(output, r"at {solve} \(solve of T\) has waited 0.3 s".format(**LINES))

    def test_a_divergence_says_where_it_began(self):
        for ranks in (1, 3):
            self.assert_explained("unstableCell", ranks, r"T diverged at time \d+: it began in cell 45 at "
                                  r"\(5.5 5.5 0.5\), where T had grown to \S+ by time 1[0-3],", HALOCLINE_CHECK=0)
        self.assert_explained("infiniteSource", 2, r"its equation is not finite.* in cell 45 at", HALOCLINE_CHECK=0)


class Profile(CaseTest):
    def test_rows_name_the_solvers_line_and_timers_nest_below_its_own(self):
        for ranks in (1, 2):
            output = launch("lateSolve", "right", ranks, HALOCLINE_CHECK=0, HALOCLINE_PROFILE=self.scratch()).stdout
            self.assertRegex(output, r"reduce at {solve} \(solve of T\)".format(**LINES))
            self.assertRegex(output, r"    my step\n(.*\n)*.*      solve T\n")
            self.assertNotIn("/c++/", output)

    def test_solvers_built_from_shared_parts_name_their_lines(self):
        for name, solver in ("couette", "pisoFoam"), ("damBreak", "interFoam"):
            case = self.new_case(SOURCE / "tutorials" / name, name)
            case.append("system/controlDict", "stopAt nextWrite; writeControl timeStep; writeInterval 1;")
            case.run("blockMesh")
            case.run(solver, "-profile", case.path / "profile", ranks=2)
            rows = (case.path / "profile/sites.txt").read_text().splitlines()[2:]
            self.assertIn("(reading of U)", "".join(rows))
            self.assertEqual([row for row in rows if not re.search(r" at \S*applications/\S+:\d+", row)], [])

    def test_a_serial_solver_takes_both_options(self):
        case = self.new_case(SOURCE / "tutorials/step")
        case.append("system/controlDict", "endTime 2; writeInterval 2;")
        case.run("blockMesh")
        output = case.run("simpleFoam", "-check", "-profile", case.path / "profile").stdout
        self.assertNotIn("Warning", output)
        events = json.loads((case.path / "profile/timeline.json").read_text())["traceEvents"]
        timers = {event["name"] for event in events if event.get("cat") == "timer"}
        self.assertLessEqual({"assemble U", "solve p", "turbulence", "solve k", "writing"}, timers)


if __name__ == "__main__":
    unittest.main()
