"""Non-Newtonian fluids, large-eddy and detached-eddy models with their filter widths, and transition."""
from support.flows import CUBE, WARPED, fixed, write_field
from support.options import Table, append, patch, scheme

TABLE = Table(__file__)

# Here OpenFOAM's meshWave is exact.
BOX = {"corners": [(2 * x, 1.1 * y, z) for x, y, z in CUBE]}
FLUID, MODEL = "constant/transportProperties", "constant/turbulenceProperties"

# Fluids
flow = TABLE.case("flow", lambda test: test.duct(steps=3), "nonNewtonianIcoFoam", ("U", "p"))
FLUIDS = {"powerLaw": "k 0.05; n 0.6; nuMin 0.02; nuMax 0.08;",
          "CrossPowerLaw": "nu0 0.05; nuInf 0.01; m 0.4; n 1.5;",
          "BirdCarreau": "nu0 0.05; nuInf 0.01; k 0.7; n 0.4;",
          "HerschelBulkley": "nu0 0.05; tau0 0.02; k 0.03; n 0.7;",
          "Casson": "m 0.01; tau0 0.02; nuMin 0.025; nuMax 0.06;",
          "strainRateFunction": "function table ((0 0.08) (5 0.02));"}


def fluid(name, entries=""):
    return append(FLUID, f"transportModel {name}; {name}Coeffs {{ {FLUIDS[name]} {entries} }}")


def generalised(name, entries):
    text = f"simulationType laminar; laminar {{ model generalisedNewtonian; viscosityModel {name}; {entries} }}"
    return (append(FLUID, "transportModel Newtonian;"),
            lambda case: case.write("constant/momentumTransport", text))


fluids = {name: flow.option(name, fluid(name)) for name in FLUIDS}
fluids["BirdCarreau"].option("Yasuda", fluid("BirdCarreau", "a 1.3;"))
cross = fluids["CrossPowerLaw"].option("Cross_pimple", command="pimpleFoam", fields=("U", "p", "nu"), parallel=True)
cross.same("org_Cross", *generalised("CrossPowerLaw", "nuInf 0.01; m 0.4; n 1.5;"))
cross.same("org_Cross_stress", *generalised("CrossPowerLaw", "nuInf 0.01; tauStar 0.125; n 1.5;"))
cross.refused("negative_constant", fluid("CrossPowerLaw", "m -1;"), saying="m cannot be negative")
cross.refused("icoFoam_is_Newtonian", command="icoFoam", saying="'CrossPowerLaw'")


# Large eddies
def eddying(test, **options):
    case = test.turbulent_duct("kEpsilon", "nutUSpaldingWallFunction", **{"steps": 3, "dt": 0.02, **BOX, **options})
    case.write(MODEL, "simulationType LES; LES { LESModel Smagorinsky; delta cubeRootVol; }")
    case.append("system/fvSchemes", "ddtSchemes { default Euler; } wallDist { nRequired yes; }")
    case.replace("system/fvSolution", "relaxationFactors", "// relaxationFactors")
    return case


def les(entries):
    return append(MODEL, f"LES {{ {entries} }}")


def width(name, entries=""):
    return les(f"delta {name}; {name}Coeffs {{ {entries} }}")


smagorinsky = TABLE.case("Smagorinsky", eddying, "pisoFoam", ("U", "p", "nut"))
smagorinsky.option("Smagorinsky_constants", les("SmagorinskyCoeffs { Ck 0.05; } Ce 0.8;"))
smagorinsky.same("Ce_among_the_coefficients", les("SmagorinskyCoeffs { Ce 0.8; }"), warns="Ce")
smagorinsky.option("estimated_k", patch("nut", "top", "nutkWallFunction; value uniform 0"))
wale = smagorinsky.option("WALE", les("LESModel WALE;"))
wale.option("WALE_constants", les("WALECoeffs { Cw 0.5; }"))
wale.same("org_WALE", lambda case: case.write(MODEL, "simulationType LES; LES { model WALE; delta cubeRootVol;"
                                                     "smoothCoeffs { delta cubeRootVol; } }"))
energy = smagorinsky.option("kEqn", les("LESModel kEqn;"), fields=("U", "p", "nut", "k"))
energy.option("kEqn_constants", les("kEqnCoeffs { Ck 0.05; } Ce 0.8;"))
dynamic = energy.option("dynamicKEqn", les("LESModel dynamicKEqn; dynamicKEqnCoeffs { filter simple; }"), parallel=True)
dynamic.same("dynamicKEqn_constants", les("Ce 0.8;"), warns="Ce has no effect")
dynamic.refused("unknown_filter", les("dynamicKEqnCoeffs { filter laplace; }"), saying="'laplace'")
smagorinsky.refused("unknown_LES_model", les("LESModel DeardorffDiffStress;"), saying="'DeardorffDiffStress'")
smagorinsky.refused("unknown_width", les("delta SLADelta;"), saying="'SLADelta'")

smagorinsky.option("deltaCoeff", width("cubeRootVol", "deltaCoeff 2;"))
smagorinsky.option("maxDeltaxyz", width("maxDeltaxyz")).option("span_factor", width("maxDeltaxyz", "deltaCoeff 1;"))
smagorinsky.option("maxDeltaxyzCubeRoot", width("maxDeltaxyzCubeRoot", "maxDeltaxyzCoeffs { deltaCoeff 1.4; }"))
smagorinsky.option("Prandtl", width("Prandtl", "delta cubeRootVol; Cdelta 0.4;"))
smagorinsky.option("smooth", width("smooth", "delta cubeRootVol; maxDeltaRatio 1.02;"), parallel=True,
                   tolerance=2e-3)


def sheared(test):
    """All wall faces have one stress, since v2412 may give a cell that of another face than its own."""
    case = test.channel(steps=3, nu=2e-4)
    write_field(case, "U", [(1 - (abs(cell // 6 - 3.5) / 4) ** 3, 0, 0) for cell in range(48)], "noSlip")
    write_field(case, "nut", 0, "nutUSpaldingWallFunction; value uniform 0")
    case.write(MODEL, "simulationType LES; LES { LESModel Smagorinsky; delta cubeRootVol; }")
    return case


channel = TABLE.case("channel", sheared, "pisoFoam", ("U", "nut"), edits=[width("cubeRootVol", "deltaCoeff 4;")])
damped = channel.option("vanDriest", width("vanDriest", "delta cubeRootVol; cubeRootVolCoeffs { deltaCoeff 4; }"),
                        parallel=True)
damped.option("vanDriest_constants", width("vanDriest", "Aplus 60; Cdelta 0.3;"), les("kappa 0.38;"))
damped.option("vanDriest_far", append(FLUID, "nu 2e-5;"), width("vanDriest", "Cdelta 2;"))


def flat(test):
    case = test.cavity((7, 6, 1), grading=(2, 0.5, 1), steps=3, back="empty", front="empty")
    write_field(case, "nut", 0)
    case.write(MODEL, "simulationType LES; LES { LESModel Smagorinsky; delta cubeRootVol; }")
    return case


TABLE.case("flat_mesh", flat, "pisoFoam", ("U", "nut")).option("flat_span", width("maxDeltaxyz"))

for base, fields in (("SpalartAllmaras", ("nuTilda",)), ("kOmegaSST", ("k", "omega"))):
    small = "CDES 0.3;" if base == "SpalartAllmaras" else "CDESkom 0.3; CDESkeps 0.2;"
    des = smagorinsky.option(f"{base}DES", les(f"LESModel {base}DES;"), fields=("U", "nut", *fields))
    des = des.option(f"{base}DES_constant", les(small))
    ddes = des.option(f"{base}DDES", les(f"LESModel {base}DDES;"), parallel=base == "SpalartAllmaras")
    ddes.option(f"{base}DDES_constants", les("Cd1 3; Cd2 2;"))
    iddes = ddes.option(f"{base}IDDES", les(f"LESModel {base}IDDES;"), width("IDDESDelta"))
    iddes.option(f"{base}IDDES_constants", les("Cdt1 3; Cdt2 2; Cl 9; Ct 0.5;"), width("IDDESDelta", "Cw 0.9;"))
    if base == "SpalartAllmaras":
        # v2412 divides by zero here. Without the correction the length is shorter, and so the viscosity less.
        des.formula("no_lowReCorrection", les("lowReCorrection off;"), check=lambda test, case, des=des:
                    test.assertLess(sum(case.field("nuTilda")), 0.9999 * sum(des.result.field("nuTilda"))))
        ddes.refused("useSigma", les("useSigma true;"), saying="useSigma")

smagorinsky.option("exactDistance_of_warped_walls", append("system/fvSchemes", "wallDist { method exactDistance; }"),
                   les("LESModel SpalartAllmarasDES;"), make=lambda test: eddying(test, corners=WARPED),
                   fields=("U", "nuTilda"))


# Transition
def transitional(test):
    case = test.turbulent_duct("kOmegaSSTLM", nu=2e-5, steps=4, **BOX)
    uneven = [(37 * cell * cell + 11 * cell) % 101 / 101 for cell in range(240)]
    write_field(case, "ReThetat", [100 + 2200 * x * x for x in uneven], left=fixed(300))
    write_field(case, "gammaInt", [0.05 + 0.9 * x for x in reversed(uneven)], left=fixed(1))
    case.replace("0/k", "0.01", "0.0002")
    return case


transition = TABLE.case("kOmegaSSTLM", transitional, "simpleFoam", ("U", "k", "omega", "ReThetat", "gammaInt"))
transition.option("transition_constants", append(MODEL, "RAS { ca1 1.5; ca2 0.1; ce1 1.2; ce2 30; cThetat 0.05;"
                                                        "sigmaThetat 3; }"), parallel=True)
transition.option("transition_viscous", append(FLUID, "nu 5e-4;"), scheme("grad", "default", "leastSquares"))

Options = TABLE.tests()

if __name__ == "__main__":
    TABLE.main()
