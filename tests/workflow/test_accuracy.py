"""Schemes converge to exact solutions at their order."""
import math
import unittest

from support.flows import CUBE, FlowTest, column, fixed, set_scheme, write_field
from workflow.variants import sector

FLAT = {"back": "empty", "front": "empty"}


def rms(errors):
    return math.sqrt(sum(error * error for error in errors) / len(errors))


class Accuracy(FlowTest):
    def assert_order(self, error_at, order, coarse=16):
        found = math.log2(error_at(coarse) / error_at(2 * coarse))
        self.assertGreater(found, order - 0.25)
        self.assertLess(found, order + 0.7)

    def square(self, n, exact, shear=0.0, initial=None, **options):
        """A sheared square with T fixed at `exact` all round, and the exact value in each cell."""
        case = self.block((n, n, 1), [(x + shear * y, y, z) for x, y, z in CUBE], **FLAT, **options)
        steps = [(i + 0.5) / n for i in range(n)]

        def sample(function, points):
            return [function(x + shear * y, y) for x, y in points]

        centres = [(x, y) for y in steps for x in steps]
        edges = {"left": [(0, s) for s in steps], "right": [(1, s) for s in steps],
                 "bottom": [(s, 0) for s in steps], "top": [(s, 1) for s in steps]}
        write_field(case, "T", sample(initial or exact, centres),
                    **{side: fixed(sample(exact, points)) for side, points in edges.items()})
        return case, lambda function: sample(function, centres)

    def test_convection_schemes(self):
        def exact(x, y):
            return math.exp(2 * x) + math.exp(y)

        def error_with(scheme, n):
            case, sample = self.square(n, exact, nu=0.5, dt=1, steps=15)
            write_field(case, "U", (1, 0.5, 0))
            set_scheme(case, "ddt", "default", "steadyState")
            set_scheme(case, "div", "default", scheme)
            case.run("scalarTransportFoam")
            return rms([a - b for a, b in zip(case.field("T"), sample(exact))])

        for scheme, order in (("upwind", 1), ("linear", 2), ("linearUpwind grad(T)", 2), ("LUST grad(T)", 2),
                              ("limitedLinear 1", 2), ("vanLeer", 2)):
            with self.subTest(scheme):
                self.assert_order(lambda n: error_with(f"bounded Gauss {scheme}", n), order, coarse=32)

    def test_laplacians_on_a_sheared_mesh(self):
        # Boundary faces get no correction, so the solution is one that does not vary along the walls.
        def exact(x, y):
            return math.sin(2 * math.pi * x) * math.sin(math.pi * y)

        def error_with(scheme, n):
            case = self.channel((n, n, 1), corners=[(x + 0.4 * y, y, z) for x, y, z in CUBE], nu=1, dt=2e-4, steps=40)
            start = [exact((i + 0.5 + 0.4 * (j + 0.5)) / n, (j + 0.5) / n) for j in range(n) for i in range(n)]
            write_field(case, "T", start, fixed(0))
            set_scheme(case, "ddt", "default", "backward")
            set_scheme(case, "laplacian", "default", f"Gauss linear {scheme}")
            case.run("laplacianFoam")
            decay = math.exp(-5 * math.pi ** 2 * 0.008)
            return rms([a - decay * b for a, b in zip(case.field("T"), start)])

        for scheme in ("corrected", "limited 1"):
            with self.subTest(scheme):
                self.assert_order(lambda n: error_with(scheme, n), 2)
        self.assertGreater(error_with("uncorrected", 32), 10 * error_with("corrected", 32))

    def test_gradients(self):
        def exact(x, y):
            return math.exp(x + 2 * y)

        def error_with(scheme, n):
            case, sample = self.square(n, exact, 0.3, nu=0, steps=1)
            set_scheme(case, "grad", "default", scheme)
            case.run("laplacianFoam")
            errors = [math.hypot(gx - value, gy - 2 * value)
                      for gx, gy, value in zip(case.field("gradTx"), case.field("gradTy"), sample(exact))]
            return max(errors[j * n + i] for j in range(n // 4, 3 * n // 4) for i in range(n // 4, 3 * n // 4))

        for scheme in ("Gauss linear", "leastSquares", "cellLimited Gauss linear 1"):
            with self.subTest(scheme):
                self.assert_order(lambda n: error_with(scheme, n), 2)

    def test_time_schemes(self):
        n = 8
        rate = 4 * n * n * math.sin(math.pi / (2 * n)) ** 2  # of this mode on this mesh

        def error_with(scheme, steps):
            case = self.block((n, 1, 1), nu=1, dt=0.128 / steps, steps=steps)
            start = [math.cos(math.pi * (i + 0.5) / n) for i in range(n)]
            write_field(case, "T", start)
            set_scheme(case, "ddt", "default", scheme)
            case.run("laplacianFoam")
            return rms([a - math.exp(-rate * 0.128) * b for a, b in zip(case.field("T"), start)])

        for scheme, order in (("Euler", 1), ("backward", 2)):
            with self.subTest(scheme):
                self.assert_order(lambda steps: error_with(scheme, steps), order, coarse=32)

    def test_periodic_channel_with_its_halves_on_different_ranks(self):
        n, time = 32, 0.1
        case = self.channel((6, n, 1), nu=1, dt=0.001, steps=100)
        set_scheme(case, "ddt", "default", "backward")

        def couette(y):
            modes = [((-1) ** k, k * math.pi) for k in range(1, 20)]
            return y + sum(2 * sign / w * math.sin(w * y) * math.exp(-w * w * time) for sign, w in modes)

        # On two ranks the halves' ranks also share an ordinary processor patch.
        for ranks in (2, 3):
            result = self.solved(case, "icoFoam", ranks=ranks, method="simple", extra=f"coeffs {{ n ({ranks} 1 1); }}")
            self.assertIn("processorCyclic", (result / "processor0/constant/polyMesh/boundary").read_text())
            for cell, (u, v, _) in enumerate(column(result, "U")):
                self.assertAlmostEqual(u, couette((cell // 6 + 0.5) / n), delta=1e-3)
                self.assertAlmostEqual(v, 0, delta=1e-9)

    def test_flow_between_cylinders_through_a_rotated_cyclic(self):
        n = 16
        case = self.solved(sector(self, (n, n, 1), nu=1, dt=0.01, steps=100), "icoFoam", ranks=2, method="simple",
                           extra="coeffs { n (1 2 1); }")
        for cell, (u, v, _) in enumerate(column(case, "U")):
            radius, angle = 1 + (cell % n + 0.5) / n, math.pi / 3 * (cell // n + 0.5) / n
            speed = (4 / radius - radius) / 3
            self.assertLess(math.hypot(u + speed * math.sin(angle), v - speed * math.cos(angle)), 0.01)


if __name__ == "__main__":
    unittest.main()
