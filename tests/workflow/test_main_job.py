"""blockMesh, decomposePar, icoFoam and reconstructPar, end to end."""
import re
import unittest
from pathlib import Path

from support.flows import RANKS, FlowTest, column, fixed, write_field
from support.foam import SOURCE, execute, needs_openfoam
from workflow.variants import FLOW, VARIANTS


class MainJob(FlowTest):
    def test_rank_counts_agree(self):
        case = VARIANTS["warped_cavity"](self)[0]
        serial = self.solved(case, "icoFoam")
        for ranks in RANKS:
            with self.subTest(ranks=ranks):
                self.assert_fields_agree(self.solved(case, "icoFoam", ranks=ranks), serial, FLOW, 1e-8)

    def test_cavity_at_reynolds_100_matches_ghia(self):
        n = 65
        case = self.cavity((n, n, 1), nu=0.01, dt=0.0125, steps=1200, back="empty", front="empty")
        case.append("system/fvSolution", """PISO { nNonOrthogonalCorrectors 0; }
            solvers { p { solver GAMG; smoother DIC; tolerance 1e-6; relTol 0.05; } pFinal { $p; relTol 0; }
                      U { solver smoothSolver; smoother symGaussSeidel; tolerance 1e-7; } }""")
        centreline = [u for u, _, _ in column(self.solved(case, "icoFoam"), "U")[n // 2::n]]
        rows = [line.split() for line in Path(__file__).with_name("ghia-re100.txt").read_text().splitlines()]
        table = [(float(row[0]), float(row[1])) for row in rows if row[0] != "#"]
        self.assertEqual(len(table), 15)
        for y, published in table:
            below, share = divmod(y * n - 0.5, 1)
            ours = (1 - share) * centreline[int(below)] + share * centreline[int(below) + 1]
            self.assertAlmostEqual(ours, published, delta=0.01, msg=f"y = {y}")

    def test_log_has_the_lines_that_tools_parse(self):
        log = self.solved(self.cavity(), "icoFoam", ranks=2).log
        number = r"[-+.\de]+"
        for line, count in ((r"Time = [\d.]+", 5),
                            (rf"Courant Number mean: {number} max: {number}", 5),
                            (rf"\w+:  Solving for Ux, Initial residual = {number}, Final residual = {number}, "
                             r"No Iterations \d+", 5),
                            (rf"ExecutionTime = {number} s  ClockTime = \d+ s", 5), ("End", 1)):
            self.assertEqual(len(re.findall(f"^{line}$", log, re.MULTILINE)), count, line)

    def test_empty_patch_need_not_be_last(self):
        case = self.cavity((1, 8, 8), left="empty", right="empty")
        write_field(case, "U", (0, 0, 0), "noSlip", top=fixed((0, 0, 1)))
        parallel = self.solved(case, "icoFoam", ranks=4)
        self.assertNotIn("Solving for Ux", parallel.log)
        self.assertEqual({u for u, _, _ in column(parallel, "U")}, {0})
        self.assert_fields_agree(parallel, self.solved(case, "icoFoam"), FLOW, 1e-8)

    def test_uneven_inlet_is_split_over_ranks_and_some_have_none_of_it(self):
        case = self.duct()
        write_field(case, "U", (1, 0, 0), "noSlip", right="zeroGradient",
                    left=fixed([(1 + face / 30, 0, 0) for face in range(30)]))
        self.assert_fields_agree(self.solved(case, "icoFoam", ranks=7), self.solved(case, "icoFoam"), FLOW, 1e-8)

    def test_reference_point_on_a_face_between_ranks_has_one_owner(self):
        case = self.cavity((6, 6, 6))
        case.append("0/U", "boundaryField { top { value uniform (1 0 0.3); } }")
        case.replace("system/fvSolution", "pRefCell 0; pRefValue 0;", "pRefPoint (0.5 0.5 0.5); pRefValue 3;")
        parallel = self.solved(case, "icoFoam", ranks=4, method="simple", extra="coeffs { n (2 2 1); }")
        self.assertEqual(sum(abs(p - 3) < 1e-9 for p in parallel.field("p")), 1)
        self.assert_fields_agree(parallel, self.solved(case, "icoFoam"), FLOW, 1e-8)

    def test_parts_run_from_a_copied_zero_folder(self):
        case = self.cavity()
        serial = self.solved(case, "icoFoam")
        case.write("system/decomposeParDict", "numberOfSubdomains 2; method scotch;")
        case.run("decomposePar", "-copyZero")
        self.assertEqual((case / "processor1/0/U").read_bytes(), (case / "0/U").read_bytes())
        case.run("icoFoam", ranks=2)
        case.run("reconstructPar")
        self.assert_fields_agree(case, serial, ("U", "p"), 1e-8)

    def test_mesh_without_addressing_runs(self):
        case = self.duct()
        serial = self.solved(case, "icoFoam")
        case.decompose(3)
        saved = {file: file.read_bytes() for file in case.path.glob("processor*/constant/polyMesh/*Addressing")}
        for file in saved:
            file.unlink()
        case.run("icoFoam", ranks=3)
        for file, content in saved.items():
            file.write_bytes(content)
        case.run("reconstructPar")
        self.assert_fields_agree(case, serial, FLOW, 1e-8)

    def test_both_transports_give_the_same_answer(self):
        case = self.cavity()
        plain = self.solved(case, "icoFoam", ranks=4, env={"HALOCLINE_TRANSPORT": "mpi"})
        self.assert_fields_agree(plain, self.solved(case, "icoFoam", ranks=4), FLOW, 1e-8)

    def test_two_hosts(self):
        template = self.cavity()
        serial = self.solved(template, "icoFoam")
        for transport in ({}, {"HALOCLINE_TRANSPORT": "mpi"}):
            case = self.new_case(template)
            result = execute([SOURCE / "tests/support/twoHosts.sh", *case.command("icoFoam"), "-parallel"],
                             env=transport, check=False)
            if result.returncode == 77:
                self.skipTest(result.stdout)
            self.assertEqual(result.returncode, 0, result.stdout)
            self.assertIn("on 4 ranks", result.stdout)
            self.assert_fields_agree(case, serial, FLOW, 1e-8)


@needs_openfoam
class WithOpenFoam(FlowTest):
    def tight_cavity(self):
        case = self.openfoam_tutorial("incompressible/icoFoam/cavity/cavity")
        case.append("system/controlDict", "writePrecision 15; endTime 0.1;")
        case.append("system/fvSolution", """solvers { p { tolerance 1e-12; relTol 0; } pFinal { tolerance 1e-12; }
            U { tolerance 1e-12; } }""")
        case.replace("system/fvSolution", "pRefCell", "pRefPoint (0.002 0.002 0.005); //")
        case.write("system/decomposeParDict", "numberOfSubdomains 2; method scotch;")
        return case

    def test_unchanged_tutorial_runs_on_its_nine_ranks(self):
        ours = self.openfoam_tutorial("incompressible/icoFoam/cavity/cavity")
        theirs = self.new_case(ours)
        for program in ("blockMesh", "decomposePar", "icoFoam", "reconstructPar"):
            ours.run(program, ranks=9 if program == "icoFoam" else None)
        for program in ("blockMesh", "icoFoam"):
            theirs.run_openfoam(program)
        self.assertEqual(ours.times(), theirs.times())
        self.assert_fields_agree(ours, theirs, FLOW, 1e-3)

    def test_either_program_can_do_any_step(self):
        reference = self.tight_cavity()
        reference.run_openfoam("blockMesh")
        reference.run_openfoam("icoFoam")
        for plan in ("ours ours ours ours", "ours ours theirs ours", "theirs theirs ours theirs"):
            with self.subTest(plan):
                case = self.tight_cavity()
                for who, program in zip(plan.split(), ("blockMesh", "decomposePar", "icoFoam", "reconstructPar")):
                    run = case.run if who == "ours" else case.run_openfoam
                    run(program, ranks=2 if program == "icoFoam" else None)
                self.assert_fields_agree(case, reference, FLOW, 1e-6)

    def test_openfoam_continues_our_turbulent_run(self):
        case, command, fields = VARIANTS["k_omega_sst"](self)
        case.run(*command)
        case.append("system/controlDict", "endTime 10;")
        ours = self.solved(case, *command)
        case.run_openfoam(*command)
        self.assert_fields_agree(ours, case, fields, 1e-6)


if __name__ == "__main__":
    unittest.main()
