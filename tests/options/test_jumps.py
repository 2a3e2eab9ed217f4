"""Steps of a field across a cyclic patch."""
import math
import re

from support.flows import CUBE, cyclic, fixed, values, write_field
from support.options import Table, amend, append, patch, scheme

TABLE = Table(__file__)
SHEARED = [(2 * x + 0.3 * y, y, z) for x, y, z in CUBE]


def loop(test):
    """A periodic duct. Three ranks cut its cyclic patch."""
    case = test.block((6, 5, 4), SHEARED, grading=(2, 0.5, 1.5), left=cyclic("right"), right=cyclic("left"))
    write_field(case, "U", [(-1 - (37 * cell % 101) / 300, 0, 0) for cell in range(120)], "noSlip")
    write_field(case, "p", 0)
    write_field(case, "T", 0, top=fixed(1))
    return case


def jump(entry, field="p"):
    return [patch(field, side, f"{entry}; patchType cyclic; jump uniform 0; value uniform 0")
            for side in ("left", "right")]


def both(entries, field="p"):
    return [amend(field, side, entries) for side in ("left", "right")]


flow = TABLE.case("flow", loop, "pimpleFoam", ("U", "p"))
step = flow.option("fixedJump", *jump("fixedJump"), *both("jump uniform 2"))
step.option("fixedJump_by_face", amend("p", "left", f"jump {values([2 + i / 9 for i in range(20)])}"), parallel=True)
step.same("minJump", *both("minJump 3"), warns="minJump")
flow.option("uniformJump", *jump("uniformJump; jumpTable table ((0 0) (1 30))"), parallel=True)
TABLE.case("transport", loop, "scalarTransportFoam", ("T",)).option(
    "convected", *jump("fixedJump", "T"), *both("jump uniform 2", "T"))

fan = flow.option("fan", *jump("fan; jumpTable polynomial ((3 0) (-1 1) (-0.2 2))"), parallel=True)
uniform = fan.option("fan_uniformJump", *both("uniformJump true"), parallel=True)
fan.option("fan_nonDimensional", *both("nonDimensional true; rpm 20; dm 0.7"))
fan.option("fan_relax", *both("relax 0.3; jump0 uniform 1"), parallel=True)
fan.option("fan_minJump", *both("minJump 1.7"))
fan.option("fan_steady", scheme("ddt", "default", "steadyState"), scheme("div", "div(phi,U)", "bounded Gauss upwind"),
           append("system/fvSolution", "relaxationFactors { fields { p 0.3; } equations { U 0.7; } }"),
           command="simpleFoam", parallel=True)
fan.same("fan_of_2.0", *jump("fan; f List<scalar> 3(3 -1 -0.2)"))
AREA = math.hypot(1, 0.3)
uniform.same("fanPressureJump", *jump(f"fanPressureJump; fanCurve polynomial (3 {-1 / AREA} {-0.2 / AREA ** 2})"))
flow.same("fan_reversed", *jump("fanPressureJump; jumpTable constant 2; reverse true"), *both("jump uniform -2"),
          like=step.option("falling", *both("jump uniform -2")))

baffle = flow.option("porousBaffle", *jump("porousBafflePressure; D 10; I 4; length 0.3"), parallel=True)
for option in ("D table ((0 10) (1 300))", "I 1", "length 0.1", "uniformJump true"):
    baffle.option(f"porousBaffle_{option.split()[0]}", *both(option))

fan.refused("one_side_only", patch("p", "right", "cyclic"), saying="patch 'right' must have 'fan' too")
flow.refused("on_a_wall", patch("p", "top", "fixedJump; jump uniform 1"), saying="is wall in the mesh")
flow.refused("of_a_vector", *jump("fixedJump", "U"), saying="cannot take 'fixedJump'")


def in_processor_folders(test, case):
    for method, extra in (("simple", "coeffs { n (3 1 1); }"), ("scotch", "")):
        parts = test.solved(by_face.unsolved(), "pimpleFoam", ranks=3, method=method, extra=extra)
        test.assert_fields_agree(parts, case, ("U", "p"), 1e-9)


def cut_as_by_openfoam(row):
    """It leaves an empty list on the patch, and no jump on the faces between parts."""
    case = row.unsolved()
    case.append("system/controlDict", "writeFormat ascii;")
    case.decompose(3, "simple", "coeffs { n (3 1 1); }")
    for file in case.path.glob("processor*/0/p"):
        own, cut = file.read_text().split("procBoundary", 1)
        file.write_text(re.sub(r"\bjump\s[^;]*;", "jump nonuniform List<scalar> 0();", own) + "procBoundary" +
                        re.sub(r"\bjump\s[^;]*;", "", cut))
    return case


def worked_out_where_lost(test, case):
    parts = cut_as_by_openfoam(fan)
    parts.run("pimpleFoam", ranks=3)
    parts.run("reconstructPar", "-withZero")
    test.assert_fields_agree(parts, case, ("U", "p"), 1e-9)


def refused_where_lost(test, _):
    parts = cut_as_by_openfoam(step)
    for result in parts.run("pimpleFoam", ranks=3, check=False), parts.run("reconstructPar", "-withZero", check=False):
        test.assert_refused(result, "kept no jump", "preservePatches")


fan.formula("fan_cut_by_openfoam", check=worked_out_where_lost)
step.formula("fixedJump_cut_by_openfoam", check=refused_where_lost)
by_face = TABLE.rows["fixedJump_by_face"]
by_face.formula("processor_folders", check=in_processor_folders)

Options = TABLE.tests()

if __name__ == "__main__":
    TABLE.main()
