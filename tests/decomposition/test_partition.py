"""Partitions that the ranks make together, and cells that weigh more than others."""
import re
import unittest
from collections import Counter

from support.flows import FlowTest, cyclic, write_field
from support.foam import BUILD, SOURCE, execute
from support.meshfiles import Mesh, read_labels

# Cells of 100:1, which mislead a geometric method, and more of them than the master would partition alone.
NX, NY = 120, 100
FLAT = [(100 * x, y, z) for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]


class Partitions(FlowTest):
    def flat(self, **patches):
        case = self.block((NX, NY, 1), FLAT, **patches)
        write_field(case, "p", 0)
        return case

    def parts(self, case):
        return [read_labels(folder / "constant/polyMesh/cellProcAddressing")
                for folder in sorted(case.path.glob("processor?"))]

    def split(self, case, settings, ranks):
        case.write("system/decomposeParDict", settings)
        output = case.run("redistributePar", "-decompose", "-overwrite", ranks=ranks).stdout
        if "no PT-Scotch" in output:
            self.skipTest(output)
        return output, int(re.search(r"processor faces = (\d+)", output)[1])

    def test_the_graph_is_cut_in_parallel_as_well_as_in_serial_and_repeatably(self):
        case = self.flat()
        _, serial = self.split(case, "numberOfSubdomains 8; method scotch;", None)
        self.assertGreater(self.split(case, "numberOfSubdomains 8; method hilbert;", None)[1], 1.4 * serial)
        found = []
        for method in "scotch", "metis":
            output, cut = self.split(case, f"numberOfSubdomains 8; method {method};", 3)
            self.assertIn("by ptscotch", output)
            self.assertLess(cut, 1.2 * serial)
            found.append(self.parts(case))
        self.assertEqual(*found)
        self.assertLess(max(map(len, found[0])), 1.03 * NX * NY / 8)

    def test_weights_and_constraints_hold_together(self):
        case = self.flat(left=cyclic("right"), right=cyclic("left"))
        cost = [9.0 if cell % NX < 20 else 1.0 for cell in range(NX * NY)]
        write_field(case, "T", cost)
        for method, ranks in ("scotch", None), ("metis", None), ("ptscotch", 4), ("hilbert", 2), ("hierarchical", None):
            with self.subTest(method):
                graph = "i" not in method[:2]
                self.split(case, f"""numberOfSubdomains 3; method {method}; weightField T;
                           {"preservePatches (left);" * graph}
                           coeffs {{ processorWeights (1 2 1); {"n (3 1 1);" * (method == "hierarchical")} }}""", ranks)
                for cells, share in zip(self.parts(case), (0.25, 0.5, 0.25)):
                    self.assertAlmostEqual(sum(cost[cell] for cell in cells) / sum(cost) / share, 1, delta=0.04)
                through = [name for name in Mesh(case / "processor0").patches if "through" in name]
                self.assertFalse(graph and through)
        write_field(case, "T", [-1.0] + cost[1:])
        self.assert_refused(case.run("decomposePar", "-force", check=False), "weightField T is -1 in cell 0")

    def with_baffle(self):
        """Turns the faces between the two middle columns of cells into a wall with two sides."""
        case = self.flat()
        mesh = Mesh(case)
        internal = list(zip(mesh.faces, mesh.owner, mesh.neighbour))
        walls = [(face, a, b) for face, a, b in internal if b == a + 1 and b % NX == NX // 2 and a < NX * (NY - 1)]
        walled = {row[1:] for row in walls}
        kept = [row for row in internal if row[1:] not in walled]
        outer = list(zip(mesh.faces, mesh.owner))[len(internal):]
        faces = [row[:2] for row in kept + outer + walls] + [(face[::-1], b) for face, _, b in walls]
        for name, kind, items in (("faces", "faceList", [f"4({' '.join(map(str, face))})" for face, _ in faces]),
                                  ("owner", "labelList", [str(cell) for _, cell in faces]),
                                  ("neighbour", "labelList", [str(row[2]) for row in kept])):
            case.write(f"constant/polyMesh/{name}", f"{len(items)}({' '.join(items)})", kind)
        patches = f"1(all {{ type wall; startFace {len(kept)}; nFaces {len(faces) - len(kept)}; }})"
        case.write("constant/polyMesh/boundary", patches, "polyBoundaryMesh")
        case.write("0/p", "dimensions [0 2 -2 0 0 0 0]; internalField uniform 0; "
                   "boundaryField { all { type zeroGradient; } }", "volScalarField")
        return case, [row[1:] for row in walls]

    def part_of_cells(self, case):
        return {cell: part for part, cells in enumerate(self.parts(case)) for cell in cells}

    def test_the_two_sides_of_a_baffle_stay_together(self):
        case, sides = self.with_baffle()
        for method, ranks, constraint in (("scotch", 3, ""), ("scotch", 3, "preserveBaffles true;"),
                                          ("random", None, "constraints { b { type preserveBaffles; } }"),
                                          ("hilbert", 4, "preserveBaffles true;")):
            with self.subTest(method=method, constraint=constraint):
                self.split(case, f"numberOfSubdomains 2; method {method}; {constraint}", ranks)
                part = self.part_of_cells(case)
                self.assertEqual(all(part[a] == part[b] for a, b in sides), bool(constraint))

    def test_the_cells_around_a_face_set_lie_in_one_part(self):
        case = self.flat()
        mesh = Mesh(case)
        (case / "constant/polyMesh/sets").mkdir()
        around = {}
        for name, row in ("low", 10), ("high", 80):
            faces = [face for face, cell in enumerate(mesh.neighbour)
                     if cell // NX == row and mesh.owner[face] == cell - NX]
            case.write(f"constant/polyMesh/sets/{name}", f"{NX}({' '.join(map(str, faces[1:]))} {faces[0]})", "faceSet")
            around[name] = range(NX * (row - 1), NX * (row + 1))
        for method, ranks, low, high in (("scotch", 3, -1, 2), ("scotch", None, 1, 1), ("hilbert", 2, 3, 0),
                                         ("random", 5, 0, -1)):
            with self.subTest(method=method, low=low, high=high):
                self.split(case, f"""numberOfSubdomains 4; method {method}; singleProcessorFaceSets ((low {low}));
                           constraints {{ a {{ type singleProcessorFaceSets; sets ((high {high})); }} }}""", ranks)
                part = self.part_of_cells(case)
                for name, wanted in ("low", low), ("high", high):
                    found = {part[cell] for cell in around[name]}
                    self.assertEqual(found, {wanted if wanted >= 0 else min(found)})
                if low == -1:
                    self.assertLess(max(map(len, self.parts(case))), 1.03 * NX * NY / 4)
        for sets, *phrases in (("(low 4)", "no part 4 among 4"), ("(none -1)", "decomposeParDict:2", "sets/none"),
                               ("(low 1) (low 2)", "cannot be in part 1", "tied together")):
            case.write("system/decomposeParDict",
                       f"numberOfSubdomains 4; method scotch; singleProcessorFaceSets ({sets});")
            self.assert_refused(case.run("decomposePar", "-force", check=False), *phrases)

    def test_unused_keys_are_listed_but_not_those_of_other_methods(self):
        case = self.flat()
        usual = "numberOfSubdomains 2; method scotch; roots (); simpleCoeffs { n (2 1 1); } coeffs { n (2 1 1); }"
        self.assertNotIn("not used", self.split(case, usual, 2)[0])
        output, _ = self.split(case, usual + "coeffs { processorWeight (1 2); } preservePatch (left);", 2)
        for meant in "processorWeights", "preservePatches":
            self.assertIn(f"did you mean '{meant}'", output)

    def test_a_region_may_have_a_method_of_its_own(self):
        regions = "regions { region0 { method hilbert; } other { method metis; } }"
        case = self.flat()
        output, _ = self.split(case, f"numberOfSubdomains 2; method scotch; {regions}", 2)
        self.assertIn("by hilbert", output)
        self.assertNotIn("not used", output)
        output, _ = self.split(case, "numberOfSubdomains 2; method scotch; regions { region0 { methd simple; } }", 2)
        self.assertIn("'regions/region0/methd' is not used", output)

    def test_neighbouring_parts_share_a_host_however_ranks_are_dealt_out(self):
        case = self.block((NX * 10, NY // 10, 1))
        write_field(case, "p", 0)
        result = execute([SOURCE / "tests/support/twoHosts.sh", "--map-by", "node", BUILD / "bin/redistributePar",
                          "-case", case.path, "-parallel"], check=False)
        if result.returncode == 77:
            self.skipTest(result.stdout)
        self.assertEqual(result.returncode, 0, result.stdout)
        # The row falls into four pieces, and the hosts have ranks 0 and 2, and 1 and 3.
        cuts = Counter(part % 2 != int(entry["neighbProcNo"][0]) % 2 for part in range(4)
                       for entry in Mesh(case / f"processor{part}").patches.values() if "neighbProcNo" in entry)
        self.assertEqual(cuts, {True: 2, False: 4})


if __name__ == "__main__":
    unittest.main()
