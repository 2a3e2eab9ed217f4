"""With -reproducible, results are the same bytes on any rank count, partition and transport, and after a restart."""
import math
import random
import unittest

from support.flows import RANKS, FlowTest, fixed, set_scheme, write_field
from workflow.variants import VARIANTS

ORDINARY_TOLERANCES = """solvers
{
    ".*" { solver smoothSolver; smoother symGaussSeidel; tolerance 1e-5; relTol 0.1; }
    p { solver GAMG; smoother DIC; tolerance 1e-6; relTol 0.05; }
    pFinal { $p; relTol 0; }
}"""


class Reproducible(FlowTest):
    def files(self, case):
        folder = case / case.times()[-1]
        return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}

    def assert_same_files(self, case, reference):
        ours, theirs = self.files(case), self.files(reference)
        self.assertEqual(sorted(ours), sorted(theirs))
        self.assertEqual([name for name in ours if ours[name] != theirs[name]], [])

    def check(self, case, solver, n_cells, half_time):
        case.append("system/fvSolution", f"#remove solvers\n{ORDINARY_TOLERANCES}")
        serial = self.solved(case, solver, "-reproducible")
        for ranks in RANKS:
            with self.subTest(ranks=ranks):
                self.assert_same_files(self.solved(case, solver, "-reproducible", ranks=ranks, method=None), serial)

        with self.subTest("a random partition, on plain MPI"):
            parts = random.Random(1).choices(range(3), k=n_cells)
            case.write("constant/parts", f"{n_cells}({' '.join(map(str, parts))})", "labelList")
            self.assert_same_files(self.solved(case, solver, "-reproducible", ranks=3, method="manual",
                                               extra='manualCoeffs { dataFile "parts"; }',
                                               env={"HALOCLINE_TRANSPORT": "mpi"}), serial)

        with self.subTest("a restart on another rank count"):
            whole = (case / "system/controlDict").read_text()
            case.append("system/controlDict", f"endTime {half_time}; writeInterval 1;")
            case.run(solver, "-reproducible", ranks=2)
            (case / "system/controlDict").write_text(whole)
            case.run(solver, "-reproducible", ranks=3)
            self.assert_same_files(case, serial)
        return serial

    def test_cavity(self):
        serial = self.check(self.cavity((16, 14, 12), grading=(2, 1, 0.5)), "icoFoam", 16 * 14 * 12, 0.04)
        self.assertRegex(serial.log, r"(?i)(MG|multigrid)\w*:  Solving for p")

    def test_periodic_channel(self):
        case = self.channel((20, 16, 1))
        write_field(case, "U", [(0.5 + math.sin(cell) / 5, math.cos(cell) / 9, 0) for cell in range(320)], "noSlip",
                    top=fixed((1, 0, 0)))
        set_scheme(case, "ddt", "default", "backward")
        self.check(case, "pimpleFoam", 320, 0.06)

    def test_turbulent_duct(self):
        case = self.turbulent_duct("kOmegaSST", "nutUSpaldingWallFunction", steps=8)
        set_scheme(case, "div", "div(phi,U)", "bounded Gauss linearUpwind grad(U)")
        set_scheme(case, "div", "div(phi,k)", "bounded Gauss limitedLinear 1")
        self.check(case, "simpleFoam", 240, 3)

    def test_open_boundaries_and_rotated_cyclics(self):
        for name, n_cells in (("pressure_driven", 240), ("rotated_cyclic", 48)):
            self.check(VARIANTS[name](self)[0], "icoFoam", n_cells, 0.04)


if __name__ == "__main__":
    unittest.main()
