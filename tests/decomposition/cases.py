"""A small case with everything that a decomposition must carry."""
import random
import shutil

from support.foam import BUILD, MPIRUN, CaseTest, execute
from support.meshfiles import Mesh, first_difference, read_dictionary, read_labels

CELLS = 6 * 4 * 3
CHANNEL = """
vertices ((0 0 0) (1 0 0) (1 1 0) (0 1 0) (0 0 1) (1 0 1) (1 1 1) (0 1 1) (2 0 0) (2 1 0) (2 0 1) (2 1 1));
blocks (hex (9 2 1 8 11 6 5 10) right (2 4 3) simpleGrading (1 1 1)
        hex (0 1 2 3 4 5 6 7) left (4 4 3) simpleGrading (2 1 1));
boundary (in { type cyclic; neighbourPatch out; faces ((0 4 7 3)); }
          floor { type wall; faces ((1 5 4 0) (1 8 10 5)); }
          unused { type patch; faces (); }
          out { type cyclic; neighbourPatch in; faces ((9 8 10 11)); });
defaultPatch { name rest; type patch; }
"""
WIDTHS = {"scalar": 1, "vector": 3, "sphericalTensor": 1, "symmTensor": 6, "tensor": 9}


def tree(folder, pattern="processor*"):
    """The bytes of every file in the matching folders."""
    return {str(file.relative_to(folder)): file.read_bytes()
            for top in folder.glob(pattern) for file in top.rglob("*") if file.is_file()}


def fields(folder):
    names = (file.name.removesuffix(".gz") for file in folder.iterdir() if file.is_file())
    return {name: read_dictionary(folder / name) for name in names}


class ChannelTest(CaseTest):
    def channel(self, settings="writeFormat binary;", known_conditions=False, fineness=1):
        """Random fields of every kind. Unless `known_conditions`, the floor has one that nobody knows."""
        case = self.tutorial("cavity")
        case.append("system/controlDict", f"writePrecision 17; deltaT 1; endTime 9; {settings}")
        case.write("system/blockMeshDict", CHANNEL.replace(" 4 3)", f" {4 * fineness} {3 * fineness})"))
        (case / "system/decomposeParDict").unlink()
        case.run("blockMesh")
        mesh = Mesh(case)
        cells = CELLS * fineness**2
        generator = random.Random(1)

        def values(kind, size):
            items = (" ".join(repr(generator.uniform(-1, 1)) for _ in range(WIDTHS[kind])) for _ in range(size))
            text = " ".join(item if kind == "scalar" else f"({item})" for item in items)
            return f"nonuniform List<{kind}> {size}({text})"

        def condition(patch, place, kind):
            size = len(mesh.patch_faces(patch))
            cyclic = patch in ("in", "out")
            text = "type cyclic;" if cyclic else "type calculated;"
            if place == "surface" or not cyclic:
                text += f"value {values(kind, size)};"
            if patch == "floor" and place == "vol" and not known_conditions:
                text += f"""type homeMade; note "a; b"; table List<scalar> 18({"1 " * 18}); gain uniform 2.5;
                    direction {values("vector", size)}; inner {{ mode constant {values("scalar", size)}; }}"""
            return f"{patch} {{ {text} }}"

        def write(name, place, kind, head):
            internal = values(kind, cells if place == "vol" else len(mesh.neighbour))
            boundary = " ".join(condition(patch, place, kind) for patch in mesh.patches)
            body = f"{head} internalField {internal};\nboundaryField {{ {boundary} }}"
            case.write(f"0/{name}", body, f"{place}{kind[0].upper()}{kind[1:]}Field")

        for name, kind in zip(("p", "U", "I", "R", "gradU"), WIDTHS if fineness == 1 else ("scalar", "vector")):
            write(name, "vol", kind, "dimensions [0 0 0 0 0 0 0];")
        write("phi", "surface", "scalar", "dimensions [0 3 -1 0 0 0 0]; oriented oriented;")
        write("Uf", "surface", "vector", "dimensions [0 1 -1 0 0 0 0];")
        case.write("0/source", f"dimensions [0 0 0 0 0 0 0]; value {values('scalar', cells)};",
                   "volScalarField::Internal")
        zone = sorted(generator.sample(range(len(mesh.faces)), 40))
        case.write("constant/polyMesh/faceZones", f"""1(some {{ type faceZone;
            faceLabels List<label> 40({" ".join(map(str, zone))});
            flipMap List<bool> 40({"0 1 " * 20}); }})""", "regIOobject")
        case.write("constant/polyMesh/pointZones", "1(few { type pointZone; pointLabels List<label> 3(0 19 77); })",
                   "regIOobject")
        return case

    def flow(self):
        """The channel as a case for icoFoam, with tight tolerances."""
        case = self.channel("deltaT 0.01; endTime 0.02; writeInterval 2; writeFormat binary;")
        shutil.rmtree(case / "0")
        case.write("0/U", """dimensions [0 1 -1 0 0 0 0]; internalField uniform (1 0 0); boundaryField {
            cyclic { type cyclic; } floor { type fixedValue; value uniform (2 0 1); }
            ".*" { type noSlip; } }""", "volVectorField")
        case.write("0/p", """dimensions [0 2 -2 0 0 0 0]; internalField uniform 0; boundaryField {
            cyclic { type cyclic; } ".*" { type zeroGradient; } }""", "volScalarField")
        case.write("system/fvSolution", """
            solvers { "p.*" { solver PCG; preconditioner DIC; tolerance 1e-13; relTol 0; }
                      U { solver PBiCGStab; preconditioner DILU; tolerance 1e-13; relTol 0; } }
            PISO { nCorrectors 2; pRefCell 0; pRefValue 0; }""")
        return case

    def parts_of(self, case, parts, method, extra=""):
        case.write("system/decomposeParDict", f"numberOfSubdomains {parts}; method {method}; {extra}")
        case.run("decomposePar", "-force", "-cellDist")
        next(case.path.glob("0/cellDist*")).unlink()
        if not any((case / "0").iterdir()):
            (case / "0").rmdir()
        return read_labels(case / "constant/cellDecomposition")

    def pass_through(self, case, ranks, **options):
        return execute([MPIRUN, "-np", ranks, BUILD / "tests/bin/passThroughStore", "-case", case.path, "-parallel"],
                       **options)

    def assert_same(self, ours, theirs):
        self.assertIsNone(first_difference(ours, theirs))
