"""topoSet against formulas and OpenFOAM, in every layout, and the sets that decomposition carries."""
import fcntl
import re
import unittest

from support.flows import WARPED, FlowTest, cyclic, write_field
from support.foam import needs_openfoam

BOX = "box (0.3 -1 -1) (1.4 0.7 2);"
NEW = {
    "cell": {"box": "boxToCell; " + BOX, "boxes": "boxToCell; boxes ((0 0 0) (1 1 0.5) (1.5 0.5 0) (3 3 3));",
             "span": "boxToCell; min (0 0 0); span (1 1 0.5);",
             "turned": "rotatedBoxToCell; origin (1 0 0); i (1 1 0); j (-0.5 0.5 0); k (0 0 0.6);",
             "ball": "sphereToCell; origin (1 0.5 0.5); radius 0.55; innerRadius 0.2;",
             "rod": "cylinderToCell; point1 (0.2 0.4 0.5); point2 (2 0.7 0.6); radius 0.35;",
             "tube": "cylinderAnnulusToCell; p1 (0 0.4 0.5); p2 (2 0.7 0.6); outerRadius 0.5; innerRadius 0.25;",
             "half": "clipPlaneToCell; point (1 0.5 0.5); normal (1 2 3);", "labels": "labelToCell; value (3 77 200);",
             "lining": 'patchToCell; patches (top "b.*");', "skin": "boundaryToCell;",
             "hot": "fieldToCell; field T; min 0.4; max 0.7;", "near": "nearestToCell; points ((1 0.5 0.5) (9 9 9));",
             "copy": "cellToCell; sets (ball rod);", "old": "boxToCell; sourceInfo { " + BOX + " }"},
    "face": {"boxFaces": "boxToFace; " + BOX, "ballFaces": "sphereToFace; origin (1 0.5 0.5); radius 0.5;",
             "lid": "patchToFace; patch top;", "outer": "boundaryToFace;",
             "up": "normalToFace; normal (0 1 0); cos 0.01;",
             **{f"{option}OfBox": f"cellToFace; set box; option {option};" for option in ("all", "both", "outside")}},
    "point": {"boxPoints": "boxToPoint; " + BOX, "lidPoints": "faceToPoint; set lid; option all;",
              "ballPoints": "cellToPoint; set ball; option all;", "corner": "nearestToPoint; points ((1 0.5 0.5));"},
    "cell ": {**{f"{option}Cells": f"faceToCell; set boxFaces; option {option};"
                 for option in ("any", "all", "owner", "neighbour")},
              **{f"{option}ByPoint": f"pointToCell; set ballPoints; option {option};" for option in ("any", "edge")}},
    "face ": {f"{option}Faces": f"pointToFace; set ballPoints; option {option};" for option in ("any", "all", "edge")},
    "cellZone": {"cells": "setToCellZone; set ball;", "direct": "boxToCell; " + BOX},
    "pointZone": {"points": "setToPointZone; set lidPoints;"},
    "faceZone": {"plain": "setToFaceZone; faceSet ballFaces;",
                 "around": "setsToFaceZone; faceSet outsideOfBox; cellSet box;",
                 "inwards": "setsToFaceZone; faceSet outsideOfBox; cellSet box; flip true;",
                 "along": "setAndNormalToFaceZone; faceSet ballFaces; normal (-1 0.5 0.4);",
                 "gate": "planeToFaceZone; point (1 0.5 0.5); normal (-1 1 0); option all;",
                 "shell": "cellToFaceZone; set ball;"},
    "cell  ": {"zoned": 'zoneToCell; zones ("cel.*");',
               **{side: f"faceZoneToCell; zone gate; option {side};" for side in ("front", "back")}}}
CHANGES = """{ name boxes; type cellSet; action add; source cellToCell; set ball; }
    { name rod; type cellSet; action subtract; source cellToCell; set ball; }
    { name tube; type cellSet; action subset; source boxToCell; """ + BOX + """ }
    { name half; type cellSet; action invert; } { name labels; type cellSet; action clear; }
    { name direct; type cellZoneSet; action subtract; source setToCellZone; set ball; }
    { name span; type cellSet; action remove; }"""
ACTIONS = "\n".join(f"{{ name {name}; type {kind.strip()}Set; action new; source {source} }}"
                    for kind, sources in NEW.items() for name, source in sources.items()) + CHANGES


def labels(text):
    size, opening, items = re.search(r"(\d+)\s*([({])([^)}]*)", text).groups()
    return [int(word) for word in items.split()] * (int(size) if opening == "{" else 1)


def members(folder):
    """The sets and zones of a text mesh; a face zone's members come with their flips."""
    found = {file.name: sorted(labels(file.read_text().split("}", 1)[1])) for file in (folder / "sets").glob("*")}
    for file in folder.glob("*Zones"):
        for name, body in re.findall(r"(\w+)\s*{\s*type\s+\w+Zone;(.*?;)\s*}", file.read_text(), re.DOTALL):
            lists = [labels(entry) for entry in re.findall(r"(?:Labels|flipMap)([^;]*);", body)]
            found[f"zone {name}"] = sorted(zip(*lists))
    return found


class Sets(FlowTest):
    def case(self, actions=ACTIONS, **options):
        case = self.block((8, 6, 5), **{"corners": WARPED, "grading": (2, 0.5, 1.5), **options})
        case.append("system/controlDict", "writeFormat ascii;")
        write_field(case, "T", [(37 * cell * cell + 11 * cell) % 101 / 101 for cell in range(240)])
        case.write("system/topoSetDict", f"actions ({actions});")
        return case

    def made(self, case, **options):
        return members(self.solved(case, "topoSet", **options) / "constant/polyMesh")

    def assert_same(self, ours, reference):
        self.assertEqual(sorted(ours), sorted(reference))
        self.assertEqual([name for name in ours if ours[name] != reference[name]], [])

    def test_shapes_take_the_cells_whose_centres_they_hold(self):
        case = self.block((8, 8, 8))
        case.append("system/controlDict", "writeFormat ascii;")
        case.write("system/topoSetDict", """actions (
            { name ball; type cellZoneSet; action new; source sphereToCell; centre (0.4 0.5 0.6); radius 0.33; }
            { name cone; type cellSet; action new; source truncatedConeToCell; point1 (0.5 0.5 0); point2 (0.5 0.5 1);
              radius1 0.1; radius2 0.45; });""")
        centres = [((cell % 8 + 0.5) / 8, (cell // 8 % 8 + 0.5) / 8, (cell // 64 + 0.5) / 8) for cell in range(512)]
        found = self.made(case)
        self.assertEqual(found["zone ball"], [(cell,) for cell, (x, y, z) in enumerate(centres)
                                              if (x - 0.4) ** 2 + (y - 0.5) ** 2 + (z - 0.6) ** 2 <= 0.33 ** 2])
        self.assertEqual(found["cone"], [cell for cell, (x, y, z) in enumerate(centres)
                                         if (x - 0.5) ** 2 + (y - 0.5) ** 2 < (0.1 + 0.35 * z) ** 2])

    def test_corners_settle_what_centres_would(self):
        """A run's first few shapes measure only the cells near their surfaces, unless all are measured by then."""
        shapes = [f"{{ name {name}; type cellSet; action new; source {NEW['cell'][name]} }}"
                  for name in ("box", "boxes", "turned", "ball", "rod", "tube", "half")]
        measure_all = f"{{ name faces; type faceSet; action new; source {NEW['face']['up']} }}"
        case = self.block((30, 24, 20), corners=WARPED, grading=(2, 0.5, 1.5))
        case.append("system/controlDict", "writeFormat ascii;")
        case.write("system/topoSetDict", f"actions ({measure_all} {' '.join(shapes)});")
        expected = self.made(case)
        for shape in shapes:
            case.write("system/topoSetDict", f"actions ({shape});")
            [(name, cells)] = self.made(case).items()
            self.assertTrue(cells and cells == expected[name], name)

    @needs_openfoam
    def test_every_source_is_openfoams_and_each_reads_the_others_sets(self):
        case = self.case()
        ours = self.solved(case, "topoSet")
        case.run_openfoam("topoSet")
        self.assert_same(members(ours / "constant/polyMesh"), members(case / "constant/polyMesh"))
        for writer in ("run", "run_openfoam"):
            case = self.case("{ name a; type cellSet; action new; source boxToCell; " + BOX + " }")
            case.append("system/controlDict", "writeFormat binary;")
            getattr(case, writer)("topoSet")
            case.write("system/topoSetDict", "actions ({ name a; type cellSet; action invert; });")
            log = getattr(case, "run" if writer != "run" else "run_openfoam")("topoSet").stdout
            self.assertIn(f"a now size {240 - len(members(ours / 'constant/polyMesh')['box'])}", log)

    def test_a_whole_case_gives_the_same_in_parallel(self):
        for options in ({}, {"corners": [(2 * x, y, z) for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))],
                             "back": cyclic("front"), "front": cyclic("back")}):
            case = self.case(**options)
            case.write("system/decomposeParDict", "numberOfSubdomains 3; method random;")
            self.assert_same(self.made(case, ranks=3, method=None), self.made(case))

    def test_decomposition_carries_sets_and_zones(self):
        case = self.case(ACTIONS.replace("value (3 77 200)", "value ()"))
        before = self.solved(case, "topoSet")
        before.decompose(3, "random")
        case.decompose(3, "random")
        case.run("topoSet", ranks=3)
        for part in range(3):
            folder = f"processor{part}/constant/polyMesh"
            self.assert_same(members(before / folder), members(case / folder))
        case.run("redistributePar", "-parts", 2)
        (case / "constant/polyMesh").rename(case / "constant/old")
        case.run("reconstructPar", "-withZero")
        self.assert_same(members(case / "constant/polyMesh"), members(before / "constant/polyMesh"))

    def test_a_fault_is_named_and_nothing_is_written(self):
        for action, phrase in (("name b; source boxToSell;", "'boxToSell'"),
                               ("name b; source cellToCell; set c;", "set 'c'"),
                               ("name b; source boxToFace; " + BOX, "'boxToFace'"),
                               ('name "../b"; source boxToCell; ' + BOX, "cannot be the name")):
            case = self.case(f"""{{ name a; type cellZoneSet; action new; source boxToCell; {BOX} }}
                                 {{ type cellSet; action new; {action} }}""")
            self.assert_refused(case.run("topoSet", check=False), "topoSetDict:3", phrase)
            self.assertEqual(members(case / "constant/polyMesh"), {})

    def test_a_case_that_another_program_writes_is_refused(self):
        case = self.case()
        case.write("system/setFieldsDict", "defaultFieldValues (volScalarFieldValue T 1);")
        with open(case / ".halocline.lock", "a") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            for command in (("topoSet",), ("setFields",), ("mapFields", case.path, "-consistent"),
                            ("foamListTimes", "-rm")):
                self.assertNotEqual(case.run(*command, check=False).returncode, 0, command)
        self.assertEqual((members(case / "constant/polyMesh"), len(case.field("T"))), ({}, 240))


if __name__ == "__main__":
    unittest.main()
