"""decomposePar and reconstructPar on good input."""
import math
import shutil
import unittest
from collections import Counter

from cases import CELLS, ChannelTest, fields, tree
from support.meshfiles import Mesh, read_dictionary


class Methods(ChannelTest):
    def box(self, cells):
        case = self.tutorial("cavity")
        case.write("system/blockMeshDict", f"""
            vertices ((0 0 0) (1 0 0) (1 1 0) (0 1 0) (0 0 1) (1 0 1) (1 1 1) (0 1 1));
            blocks (hex (0 1 2 3 4 5 6 7) ({cells}) simpleGrading (1 1 1));""")
        shutil.rmtree(case / "0")
        case.run("blockMesh")
        return case

    def test_geometric_methods_cut_boxes(self):
        case = self.box("4 6 2")
        places = [(i // 2, j // 2) for _ in range(2) for j in range(6) for i in range(4)]
        for method, extra in ("simple", "simpleCoeffs { n (2 3 1); }"), ("hierarchical", "coeffs { n (2 3 1); }"):
            self.assertEqual(self.parts_of(case, 6, method, extra), [x + 2 * y for x, y in places])
        self.assertEqual(self.parts_of(case, 6, "hierarchical", "hierarchicalCoeffs { n (2 3 1); order yxz; }"),
                         [y + 3 * x for x, y in places])

    def test_the_hilbert_curve_steps_from_cell_to_neighbour(self):
        for cells, side in ("4 4 4", 4), ("8 8 1", 8):
            parts = self.parts_of(self.box(cells), 64, "hilbert")
            path = [(cell % side, cell // side % side, cell // side**2) for cell in map(parts.index, range(64))]
            self.assertEqual({sum(abs(a - b) for a, b in zip(*step)) for step in zip(path, path[1:])}, {1})

    def test_graph_methods_repeat_themselves_and_cut_few_faces(self):
        case = self.box("16 16 16")
        mesh = Mesh(case)
        for method in "scotch", "metis":
            parts = self.parts_of(case, 8, method)
            self.assertEqual(self.parts_of(case, 8, method), parts)
            self.assertLess(max(Counter(parts).values()), 1.06 * 512)
            self.assertLess(sum(parts[a] != parts[b] for a, b in zip(mesh.owner, mesh.neighbour)), 1.5 * 3 * 256)

    def test_weights_set_the_sizes(self):
        case = self.box("12 10 10")
        for method in "scotch", "metis", "hilbert", "hierarchical":
            sizes = Counter(self.parts_of(case, 4, method, "coeffs { n (2 2 1); processorWeights (1 2 3 6); }"))
            for part, wanted in enumerate((100, 200, 300, 600)):
                self.assertAlmostEqual(sizes[part], wanted, delta=0.1 * wanted, msg=method)

    def test_as_many_parts_as_cells(self):
        case = self.box("3 2 1")
        for method in "scotch", "metis", "hilbert", "random":
            self.assertEqual(sorted(self.parts_of(case, 6, method)), list(range(6)))

    def test_constraints_keep_faces_uncut(self):
        case = self.channel()
        mesh = Mesh(case)
        for extra in "preservePatches (in);", 'constraints { a { type preservePatches; patches ("ou.*"); } }':
            parts = self.parts_of(case, 3, "random", extra)
            self.assertEqual(*([parts[mesh.owner[face]] for face in mesh.patch_faces(name)] for name in ("in", "out")))
        parts = self.parts_of(case, 3, "random", "preserveFaceZones (some);")
        for face in mesh.zones["face"]["some"]["faceLabels"]:
            if face < len(mesh.neighbour):
                self.assertEqual(parts[mesh.owner[face]], parts[mesh.neighbour[face]])


class Parts(ChannelTest):
    def test_both_sides_of_a_cut_match(self):
        case = self.channel()
        self.parts_of(case, 4, "random")
        whole, flux = Mesh(case), read_dictionary(case / "0/phi")["internalField"][1:]
        meshes = [Mesh(case / f"processor{part}") for part in range(4)]
        kinds = Counter()
        for part, mesh in enumerate(meshes):
            self.assertEqual(mesh.points, [whole.points[point] for point in mesh.addressing("point")])
            boundary = read_dictionary(case / f"processor{part}/0/phi")["boundaryField"]
            for name, patch in list(mesh.patches.items())[len(whole.patches):]:
                far = int(patch["neighbProcNo"][0])
                through = {"in": "throughout", "out": "throughin", None: ""}[patch.get("referPatch", [None])[0]]
                kinds[patch["type"][0]] += 1
                ours = [mesh.addressing("face")[face] for face in mesh.patch_faces(name)]
                theirs = [meshes[far].addressing("face")[face]
                          for face in meshes[far].patch_faces(f"procBoundary{far}to{part}{through}")]
                if through:
                    for a, b in zip(ours, theirs):
                        self.assertAlmostEqual(math.dist(whole.centre(a - 1), whole.centre(b - 1)), 2)
                else:
                    self.assertEqual(ours, [-address for address in theirs])
                    self.assertEqual(boundary[name]["value"][1:],
                                     [flux[a - 1] if a > 0 else -flux[-a - 1] for a in ours])
        self.assertEqual(set(kinds), {"processor", "processorCyclic"})

    def test_a_round_trip_keeps_every_bit_of_fields_and_mesh(self):
        for settings, parts, method in (("writeFormat binary;", 7, "random"), ("writeFormat ascii;", 3, "scotch"),
                                        ("writeFormat ascii; writeCompression on;", 1, "simple")):
            with self.subTest(settings):
                case = self.channel(settings)
                before, mesh = fields(case / "0"), Mesh(case)
                self.parts_of(case, parts, method)
                shutil.rmtree(case / "0")
                shutil.rmtree(case / "constant/polyMesh")
                case.run("reconstructPar", "-withZero")
                self.assert_same(fields(case / "0"), before)
                self.assert_same(Mesh(case).topology(), mesh.topology())
                self.assert_same(Mesh(case).points, mesh.points)

    def test_a_flux_is_known_by_its_dimensions_and_may_be_uniform(self):
        case = self.channel()
        case.write("0/phi", """dimensions [0 3 -1 0 0 0 0]; internalField uniform 2; boundaryField {
            ".*" { type calculated; value uniform 3; }
            cyclic { type cyclic; value uniform 4; } }""", "surfaceScalarField")
        self.parts_of(case, 2, "random")
        boundaries = [read_dictionary(case / f"processor{a}/0/phi")["boundaryField"] for a in (0, 1)]
        sides = [boundaries[a][f"procBoundary{a}to{1 - a}"]["value"][1:] for a in (0, 1)]
        self.assertEqual((set(sides[0]), sides[0]), ({2, -2}, [-value for value in sides[1]]))
        case.run("reconstructPar", "-withZero")
        joined = read_dictionary(case / "0/phi")
        self.assertEqual((joined["internalField"], joined["boundaryField"]["in"]["value"]),
                         (["uniform", 2], ["uniform", 4]))


class Selection(ChannelTest):
    def setUp(self):
        self.case = case = self.channel()
        for time in "1", "2.5", "10":
            shutil.copytree(case / "0", case / time)
        case.write("10/uniform/time", "value 10; index 10; deltaT 1;")
        case.write("system/decomposeParDict", "numberOfSubdomains 3; decomposer random;")

    def test_times_to_decompose(self):
        for options, times in (([], ["0"]), (["-latestTime"], ["10"]), (["-no-fields"], []),
                               (["-time", "1:3", "-withZero"], ["0", "1", "2.5"])):
            self.case.run("decomposePar", "-force", *options)
            self.assertEqual(self.case.times("processor2"), times)
        self.case.append("system/controlDict", "startFrom latestTime;")
        self.case.run("decomposePar", "-force")
        self.assertEqual(read_dictionary(self.case / "processor2/10/uniform/time")["index"], [10])

    def test_fields_alone_join_the_decomposition_that_is_there(self):
        case = self.case
        case.run("decomposePar", "-time", "0,10")
        expected = tree(case.path)
        case.run("decomposePar", "-force")
        case.write("system/decomposeParDict", "numberOfSubdomains 3; method scotch;")
        case.run("decomposePar", "-fields", "-time", "0,10")
        self.assert_same(tree(case.path), expected)

    def test_times_and_fields_to_reconstruct(self):
        case = self.case
        case.run("decomposePar", "-time", "0:")
        for time in case.times():
            shutil.rmtree(case / time)
        case.run("reconstructPar", "-latestTime", "-fields", '(p "U.*")')
        self.assertEqual(sorted(tree(case.path, "[0-9]*")), ["10/U", "10/Uf", "10/p", "10/uniform/time"])
        case.run("reconstructPar", "-newTimes", "-fields", "R")
        self.assertEqual(sorted(tree(case.path, "[0-9]*")),
                         ["1/R", "10/U", "10/Uf", "10/p", "10/uniform/time", "2.5/R"])
        case.run("reconstructPar", "-time", "1", "-fields", "p")
        self.assertEqual((sorted(fields(case / "1")), len(case.field("p", "1"))), (["R", "p"], CELLS))


if __name__ == "__main__":
    unittest.main()
