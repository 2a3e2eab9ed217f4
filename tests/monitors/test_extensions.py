"""Conditions, schemes, models and function objects come from a library given with -lib."""
import os
import unittest

from support.flows import RANKS, FlowTest, set_scheme, write_field

LIBRARY = ("-lib", os.environ["HALOCLINE_EXTENSIONS"])


class Extensions(FlowTest):
    def test_condition_and_function_object(self):
        case = self.block((6, 5, 4), steps=1, left="patch", right="patch")
        write_field(case, "T", 0, "positionValue")
        set_scheme(case, "ddt", "default", "steadyState")
        case.append("system/controlDict", "functions { numbers { type statistics; } }")
        distances = [min(y, 1 - y, z, 1 - z) for y in (0.1, 0.3, 0.5, 0.7, 0.9) for z in (0.125, 0.375, 0.625, 0.875)]
        for ranks in RANKS:
            log = self.solved(case, "laplacianFoam", *LIBRARY, ranks=ranks, method=None).log
            found = map(float, log.split("statistics")[1].split()[:5])
            for ours, exact in zip(found, (60, 0.5, 0, 1, sum(distances) / 20)):
                self.assertAlmostEqual(ours, exact, places=9)

    def test_scheme_and_model(self):
        # On a uniform mesh these two amount to linear interpolation and a higher viscosity.
        laminar = self.solved(self.cavity(nu=0.08), "pisoFoam")
        case = self.cavity(nu=0.05)
        write_field(case, "nut", 0.03, "calculated; value uniform 0.03")
        case.write("constant/momentumTransport", "simulationType RAS; RAS { model frozenViscosity; }")
        set_scheme(case, "div", "div(phi,U)", "Gauss midPoint")
        self.assert_refused(case.run("pisoFoam", check=False), "'frozenViscosity'")
        self.assert_fields_agree(self.solved(case, "pisoFoam", *LIBRARY), laminar, ("U", "p"), 1e-9)


if __name__ == "__main__":
    unittest.main()
