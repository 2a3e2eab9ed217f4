"""Our utilities and OpenFOAM's on each other's files."""
import shutil
import unittest

from cases import WIDTHS, ChannelTest, fields
from support.foam import needs_openfoam
from support.meshfiles import Mesh

MANUAL = 'numberOfSubdomains {}; method manual; coeffs {{ dataFile "cellDecomposition"; }}'


def plain(entry):
    """OpenFOAM writes a list of equal values as one, so reduce both spellings to that."""
    if isinstance(entry, dict):
        return {key: plain(value) for key, value in entry.items()}
    if entry[0] not in ("uniform", "nonuniform"):
        return entry
    values = entry[1:]
    return next((values[:n] for n in sorted(WIDTHS.values()) if values == values[:n] * (len(values) // n)), values)


@needs_openfoam
class Interoperation(ChannelTest):
    def test_the_same_partition_gives_the_same_parts(self):
        ours = self.channel(known_conditions=True)
        self.parts_of(ours, 3, "random")
        theirs = self.new_case(ours)
        theirs.write("system/decomposeParDict", MANUAL.format(3))
        theirs.run_openfoam("decomposePar", "-force")
        for part in "processor0", "processor1", "processor2":
            a, b = Mesh(ours / part), Mesh(theirs / part)
            self.assert_same(a.topology(), b.topology())
            self.assert_same(a.points, b.points)
            for kind in "cell", "face", "point", "boundary":
                self.assert_same(a.addressing(kind), b.addressing(kind))
            self.assert_same(plain(fields(ours / part / "0")), plain(fields(theirs / part / "0")))

        original = fields(ours / "0")
        for case, run in (theirs, theirs.run), (ours, ours.run_openfoam):
            shutil.rmtree(case / "0")
            run("reconstructPar", "-withZero")
            self.assert_same(plain(fields(case / "0")), plain(original))

    def test_its_solver_runs_on_our_parts_across_cyclics_and_after_renumbering(self):
        case = self.flow()
        serial = self.new_case(case)
        serial.run_openfoam("icoFoam")

        case.decompose(2, "random")
        case.run_openfoam("renumberMesh", "-overwrite", ranks=2)
        case.run_openfoam("icoFoam", ranks=2)
        case.run("reconstructPar")
        self.assert_fields_agree(case, serial, ["U", "phi"], 1e-3)
        reference = self.new_case(case)
        reference.run_openfoam("reconstructPar")
        self.assert_fields_agree(case, reference, ["U", "p", "phi"], 1e-12)

        shutil.rmtree(case / "constant/polyMesh")
        case.run("redistributePar", "-reconstruct")
        self.assertIn("Mesh OK", case.run_openfoam("checkMesh").stdout)
        self.assert_same(Mesh(case).topology(), Mesh(serial).topology())

        shutil.rmtree(case / "constant/polyMesh")
        for file in case.path.glob("processor*/constant/polyMesh/*Addressing"):
            file.unlink()
        case.run("reconstructPar", "-withZero")
        self.assertIn("Mesh OK", case.run_openfoam("checkMesh").stdout)


if __name__ == "__main__":
    unittest.main()
