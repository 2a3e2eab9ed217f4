"""Function objects against formulas, and the same on any number of ranks and across restarts."""
import math
import re
import shutil
import statistics
import unittest
from xml.etree import ElementTree

from support.flows import FlowTest, column, fixed, write_field
from support.tables import heading, numbers, results, rows

ON_ALL = """functions {
    #includeFunc Q
    #includeFunc yPlus
    #includeFunc wallShearStress
    #includeFunc patchAverage(name=right, U, k, funcName=outlet)
    #includeFunc volIntegrate(U, Q)
    #includeFunc minMaxMagnitude(U, p, nut)
    #includeFunc graphCellFace(start=(0 0.5 0.5), end=(3 0.6 0.4), U, p, funcName=line)
    #includeFunc cutPlaneSurface(point=(1 0.5 0.5), normal=(1 2 3), U, p, funcName=cut)
    #includeFunc isoSurface(isoField=k, isoValue=0.009, U, funcName=iso)
    #includeFunc patchSurface(patch=wall, interpolate=false, yPlus, phi, funcName=walls)
    #includeFunc probes(points=((0.4 0.5 0.5) (1.7 0.3 0.8)), interpolationScheme=cellPoint, U, phi, funcName=at)
}"""


class Functions(FlowTest):
    def couette(self, functions, **options):
        """U = (y, 0, 0), which is steady."""
        case = self.channel(nu=0.5, steps=1, **options)
        write_field(case, "U", [((cell // 6 + 0.5) / 8, 0, 0) for cell in range(48)], "noSlip", top=fixed((1, 0, 0)))
        case.append("system/controlDict", f"functions {{ {functions}\n }}")
        return case

    def assert_close(self, found, expected):
        self.assertEqual(len(found), len(expected), found)
        for ours, exact in zip(found, expected):
            self.assertAlmostEqual(ours, exact, places=9, msg=f"{found} is not {expected}")

    def test_fields_and_tables_of_couette_flow(self):
        calls = ("vorticity", "Q", "enstrophy", "CourantNo", "mag(U)", "grad(U)", "writeCellCentres", "yPlus",
                 "wallShearStress", "patchFlowRate(patch=right)", "volAverage(U)", "cellMax(U)", "minMaxMagnitude(U)",
                 "totalPressureIncompressible(rhoInf=2)", "residuals(p,U)")
        case = self.solved(self.couette("\n".join(f"#includeFunc {call}" for call in calls)), "icoFoam", ranks=3)
        heights = [(cell // 6 + 0.5) / 8 for cell in range(48)]
        for name, exact in (("vorticity", [0, 0, -1] * 48), ("enstrophy", [0.5] * 48), ("mag(U)", heights),
                            ("Cy", heights), ("Co", [y * 0.02 * 6 for y in heights]),
                            ("total(p)", [y * y for y in heights]), ("grad(U)", [0, 0, 0, 1, 0, 0, 0, 0, 0] * 48)):
            self.assert_close(case.field(name), exact)
        self.assertLess(max(map(abs, case.field("Q"))), 1e-9)
        self.assert_close(numbers(case, "yPlus/0/yPlus.dat")[0][1:], [math.sqrt(0.5) / 16 / 0.5] * 3)
        self.assert_close(numbers(case, "wallShearStress/0/wallShearStress.dat")[1][1:], [0.5, 0, 0] * 2)
        self.assert_close(numbers(case, "patchFlowRate(patch=right)/0/surfaceFieldValue.dat")[0], [0.02, 0.5])
        self.assert_close(numbers(case, "volAverage(U)/0/volFieldValue.dat")[0], [0.02, 0.5, 0, 0])
        self.assert_close(numbers(case, "cellMax(U)/0/volFieldValue.dat")[0], [0.02, 15 / 16, 0, 0])
        self.assert_close(numbers(case, "minMaxMagnitude(U)/0/fieldMinMax.dat")[0][1:],
                          [0, 1 / 12, 0, 0.5, 1, 1 / 12, 1, 0.5])
        self.assertEqual(heading(case, "residuals(p,U)/0/residuals.dat"), [["#", "Time", "p", "Ux", "Uy"]])
        self.assertNotIn("functions/", case.log)

    def test_interpolation_is_exact_for_a_linear_field(self):
        case = self.solved(self.couette("""
            #includeFunc mag(U)
            #includeFunc graphUniform(start=(0.5 0 0.5), end=(0.5 1 0.5), nPoints=11, U, funcName=line)
            #includeFunc graphFace(start=(0.3 -1 0.5), end=(0.3 2 0.5), axis=y, setFormat=csv, U, funcName=faces)
            #includeFunc probes(points=((0.01 0.33 0.1)), interpolationScheme=cellPoint, U, funcName=at)
            #includeFunc cutPlaneSurface(point=(0.5 0.5 0.5), normal=(3 4 0), U, funcName=slant)
            #includeFunc cutPlaneSurface(point=(0 0 0), normal=(0 0 1), surfaceFormat=raw, U, funcName=side)
            level { type surfaces; surfaceFormat raw; fields (U); formatOptions { raw { normal yes; } }
                sampleScheme cellPoint;
                    surfaces ( u { type isoSurface; isoField mag(U); isoValues (0.3 0.31); } ); }
            gate { type surfaceFieldValue; regionType sampledSurface; name gate; operation areaNormalIntegrate;
                fields (U);
                   sampledSurfaceDict { type plane; point (0.5 0 0); normal (1 0 0); } }
            old { type faceSource; source sampledSurface; sourceName old; operation areaNormalIntegrate; fields (U);
                  valueOutput false;
                  sampledSurfaceDict { type plane; basePoint (0.25 0 0); normalVector (1 0 0); } }"""),
                           "icoFoam", ranks=2)
        self.assert_close(sum(numbers(case, "line/0.02/line_U.xy"), []),
                          [x for i in range(11) for x in (i / 10, i / 10, 0, 0)])
        self.assertEqual(rows(case, "faces/0.02/line_U.csv")[0], ["y", "U_0", "U_1", "U_2"])
        self.assert_close([row[1] for row in numbers(case, "faces/0.02/line_U.csv")], [i / 8 for i in range(9)])
        self.assert_close(numbers(case, "at/0/U")[0], [0.02, 0.33, 0, 0])
        self.assert_close(numbers(case, "gate/0/surfaceFieldValue.dat")[0], [0.02, 0.5])
        self.assert_close(numbers(case, "old/0/surfaceFieldValue.dat")[0], [0.02, 0.5])
        side = numbers(case, "side/0.02/U_cutPlane.raw")
        self.assertEqual(len(side), 7 * 9)
        self.assert_close([row[3] for row in side], [row[1] for row in side])
        level = numbers(case, "level/0.02/U_u.raw")
        self.assert_close(sorted(row[1] for row in level), [0.3] * 6 + [0.31] * 6)
        self.assert_close([row[3] for row in level], [row[1] for row in level])
        self.assertAlmostEqual(sum(row[7] for row in level), 2)

        piece = ElementTree.parse(case / "postProcessing/slant/0.02/cutPlane.vtp").find("PolyData/Piece")
        arrays = {array.get("Name"): list(map(float, array.text.split())) for array in piece.iter("DataArray")}
        x, y, z = (arrays["Points"][axis::3] for axis in range(3))
        self.assert_close(arrays["U"][0::3], y)
        self.assertEqual(len(set(zip(x, y, z))), len(x))
        area = 0
        for start, end in zip([0] + arrays["offsets"], arrays["offsets"]):
            loop = [int(point) for point in arrays["connectivity"][int(start):int(end)]]
            area += sum(y[a] * z[b] - y[b] * z[a] for a, b in zip(loop, loop[1:] + loop[:1])) / 2
        self.assertAlmostEqual(area, 0.75)

    def test_zones(self):
        case = self.couette("""
            through { type surfaceFieldValue; regionType faceZone; name gate; operation sum; fields (phi); }
            lower { type volFieldValue; cellZone lower; operation volIntegrate; fields (U); }""")
        owners, neighbours = ([int(word) for word in re.findall(r"\d+", text[text.rindex("("):])] for text in
                              self.ascii_mesh(case))
        gate = [face for face, (a, b) in enumerate(zip(owners, neighbours)) if a % 6 == 2 and b == a + 1]
        case.write("constant/polyMesh/faceZones", f"""1(gate {{ type faceZone; faceLabels 8({' '.join(map(str, gate))});
                   flipMap List<bool> 8(1 1 1 1 1 1 1 1); }})""", "regIOobject")
        case.write("constant/polyMesh/cellZones",
                   f"1(lower {{ type cellZone; cellLabels 24({' '.join(map(str, range(24)))}); }})", "regIOobject")
        for ranks in (None, 4):
            solved = self.solved(case, "icoFoam", ranks=ranks, method="random")
            self.assert_close(numbers(solved, "through/0/surfaceFieldValue.dat")[0], [0.02, -0.5])
            self.assert_close(numbers(solved, "lower/0/volFieldValue.dat")[0], [0.02, 0.125, 0, 0])

    def ascii_mesh(self, case):
        case.append("system/controlDict", "writeFormat ascii;")
        case.run("blockMesh")
        return [(case / "constant/polyMesh" / name).read_text() for name in ("owner", "neighbour")]

    def test_results_are_the_same_on_any_ranks_and_after_the_run(self):
        case = self.turbulent_duct("kEpsilon", steps=2)
        case.append("system/controlDict", ON_ALL)
        serial = self.solved(case, "simpleFoam", "-reproducible")
        self.assertEqual(len(results(serial)), 11)
        self.assertNotIn("functions/", serial.log)
        for ranks, method in ((2, "scotch"), (5, "random")):
            parallel = self.solved(case, "simpleFoam", "-reproducible", ranks=ranks, method=method)
            for name, content in results(serial).items():
                self.assertEqual(results(parallel)[name], content, name)
        stored = self.solved(case, "simpleFoam", "-reproducible", "-noFunctionObjects")
        for program, ranks in ((("postProcess",), None), (("postProcess",), 3), (("simpleFoam", "-postProcess"), 2)):
            later = self.solved(stored, *program, "-reproducible", "-latestTime", ranks=ranks, method=None)
            self.assertEqual((later / "2/U").read_bytes(), (stored / "2/U").read_bytes())
            self.assert_fields_agree(later, serial, ("Q",), 0)
            for name in results(serial):
                ours = numbers(later, name.replace("/0/", "/2/"))
                self.assertEqual(ours, numbers(serial, name)[-len(ours):], name)

    def test_post_process_takes_functions_from_its_command_line(self):
        case = self.cavity(steps=3, dt=1)
        case.append("system/controlDict", "writeInterval 1;")
        case.run("icoFoam")
        case.run("postProcess", "-funcs", "(mag(U) cellMax(mag(U), funcName=top))", "-time", "2:")
        self.assertEqual([(case / f"{time}/mag(U)").exists() for time in range(4)], [False, False, True, True])
        self.assert_close([row[1] for row in numbers(case, "top/2/volFieldValue.dat")],
                          [max(math.hypot(*u) for u in column(case, "U", time)) for time in "23"])
        for call in ("mag(V)", "noSuchFunction"):
            self.assertNotEqual(case.run("postProcess", "-func", call, check=False).returncode, 0)

    def test_averages_survive_a_kill_and_another_rank_count(self):
        case = self.cavity(steps=6, dt=0.5)
        case.append("system/controlDict", """writeInterval 1; functions { mean { type fieldAverage; writeControl onEnd;
            timeStart 1; fields ( U { mean on; prime2Mean on; base time; } phi { mean on; prime2Mean off; base time; }
            p { mean on; prime2Mean on; base iteration; window 3; windowType exact; windowName last; } ); } }""")
        whole = self.solved(case, "icoFoam", "-reproducible")
        times = whole.times()[2:]
        U, p, phi = (list(zip(*(whole.field(name, time) for time in times))) for name in ("U", "p", "phi"))
        self.assert_close(whole.field("UMean"), [statistics.fmean(history) for history in U])
        self.assert_close(whole.field("phiMean"), [statistics.fmean(history) for history in phi])
        self.assert_close(whole.field("UPrime2Mean")[3::6], [statistics.pvariance(history) for history in U[1::3]])
        self.assert_close(whole.field("pPrime2Mean_last"), [statistics.pvariance(history[-3:]) for history in p])
        # What a kill leaves: the times up to some point, since each appears whole or not at all.
        killed = self.solved(case, "icoFoam", "-reproducible", ranks=2, method=None)
        for time in times[-2:]:
            shutil.rmtree(killed / time)
        resumed = self.solved(killed, "icoFoam", "-reproducible", ranks=3)
        self.assert_fields_agree(resumed, whole, ("UMean", "UPrime2Mean", "phiMean", "pMean_last"), 0)
        killed.append("system/controlDict", "functions { mean { restartOnRestart yes; } }")
        killed.run("icoFoam")
        self.assert_close(killed.field("UMean"), [statistics.fmean(history[-2:]) for history in U])

    def test_a_run_stops_when_a_coefficient_has_settled(self):
        case = self.channel(nu=0.5, steps=200, dt=0.125)
        case.append("system/controlDict", """functions {
            #includeFunc mag(U)
            drag { type forceCoeffs; patches (top); rho rhoInf; rhoInf 1; CofR (0 0 0); liftDir (0 1 0);
                dragDir (1 0 0);
                   magUInf 1; lRef 1; Aref 1; coefficients (Cd); }
            stop { type runTimeControl; conditions { settled { type average; functionObject drag; fields (Cd);
                   tolerance 1e-8; window 0.5; windowType exact; } } } }""")
        settled = self.solved(case, "icoFoam", ranks=2)
        drag = [row[1] for row in numbers(settled, "drag/0/coefficient.dat")]
        offsets = [abs(drag[step] - statistics.fmean(drag[step - 3:step + 1])) for step in range(3, len(drag))]
        self.assertTrue(offsets[-1] <= 1e-8 < min(offsets[:-1]), offsets)
        self.assertAlmostEqual(drag[-1], -1)
        self.assertEqual(float(settled.times()[-1]), len(drag) / 8)
        self.assertTrue((settled / settled.times()[-1] / "mag(U)").exists())

    def test_a_transported_scalar_is_scalar_transport_foams(self):
        case = self.couette("dye { type scalarTransport; field T; D 0.5; }")
        case.append("system/controlDict", "endTime 0.06; writeInterval 3;")
        write_field(case, "T", [cell * cell % 7 for cell in range(48)], top=fixed(2))
        alone = self.solved(case, "scalarTransportFoam", "-noFunctionObjects")
        self.assert_fields_agree(self.solved(case, "icoFoam", ranks=3), alone, ("T",), 1e-9)
        self.assert_refused(case.run("scalarTransportFoam", check=False), "solved for already")

    def test_adjustable_function_objects_trim_the_step(self):
        case = self.cavity(steps=10)
        case.append("system/controlDict", """adjustTimeStep yes; maxCo 0.2; functions {
            #includeFunc volAverage(p, writeControl=adjustableRunTime, writeInterval=0.05, funcName=mean)\n }""")
        case.run("pimpleFoam")
        self.assertEqual([row[0] for row in rows(case, "mean/0/volFieldValue.dat")], ["0.05", "0.1", "0.15", "0.2"])


if __name__ == "__main__":
    unittest.main()
