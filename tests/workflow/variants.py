"""One small case for each solver, scheme, boundary condition and turbulence model.

Each function takes a FlowTest and returns the case, the command and the fields to compare.
"""
import math

from support.flows import CUBE, WARPED, cyclic, fixed, set_scheme, write_field

FLOW = ("U", "p", "phi")
VARIANTS = {}


def variant(function):
    VARIANTS[function.__name__] = function
    return function


def add_scheme_variant(section, term, scheme, solver="icoFoam"):
    def make(test):
        case = test.duct()
        set_scheme(case, section, term, scheme)
        return case, [solver], FLOW if solver == "icoFoam" else ("T",)

    VARIANTS["_".join([section, *("".join(filter(str.isalnum, word)) for word in [term, *scheme.split()])])] = make


for convection in ("upwind", "linearUpwind grad(U)", "linearUpwindV grad(U)", "LUST grad(U)", "limitedLinear 1",
                   "limitedLinearV 0.5", "vanLeerV"):
    add_scheme_variant("div", "div(phi,U)", f"Gauss {convection}")
for convection in ("Gauss linearUpwind grad(T)", "bounded Gauss limitedLinear 1", "Gauss vanLeer"):
    add_scheme_variant("div", "div(phi,T)", convection, "scalarTransportFoam")
for gradient in ("leastSquares", "cellLimited Gauss linear 1", "cellLimited leastSquares 0.5"):
    add_scheme_variant("grad", "default", gradient)
for normal_gradient in ("orthogonal", "uncorrected", "limited corrected 0.2"):
    add_scheme_variant("laplacian", "default", f"Gauss linear {normal_gradient}")
add_scheme_variant("ddt", "default", "backward")


@variant
def warped_cavity(test):
    return test.cavity((8, 7, 6), [(x, round(y), z) for x, y, z in WARPED], grading=(3, 0.4, 2)), ["icoFoam"], FLOW


@variant
def diffusion(test):
    case = test.duct()
    write_field(case, "T", 0.5, left="fixedGradient; gradient uniform 2",
                right="uniformFixedValue; uniformValue table ((0 0) (0.05 1) (1 3))",
                top="uniformFixedValue; uniformValue constant 2")
    case.append("system/fvSolution", "solvers { T { solver GAMG; smoother DIC; tolerance 1e-13; relTol 0; } }")
    return case, ["laplacianFoam"], ("T", "gradTx", "gradTz", "flux")


@variant
def potential(test):
    return test.duct(), ["potentialFoam", "-writephi", "-writePhi"], ("U", "phi", "Phi")


@variant
def euler_pressure(test):
    # The flow is in the y-z plane, the only one in which conda-forge's build gets this right: see docs/solvers.md.
    case = test.block((5, 5, 5))
    write_field(case, "U", (0, 0, 0), "noSlip", back=fixed((0, 0.3, 1)), front="zeroGradient", top="zeroGradient")
    write_field(case, "p", 0, front=fixed(0), top=fixed(0))
    return case, ["potentialFoam", "-writep"], ("U", "p")


@variant
def mirrors(test):
    case = test.duct(corners=[(x, y, round(z)) for x, y, z in WARPED], top="symmetry", back="symmetryPlane")
    case.append("0/U", "boundaryField { bottom { type slip; } }")
    return case, ["pisoFoam"], FLOW


@variant
def balanced_outflow(test):
    case = test.duct()
    case.append("0/U", "boundaryField { left { type flowRateInletVelocity; "
                       "volumetricFlowRate table ((0 1) (1 2)); value uniform (1 0 0); } }")
    write_field(case, "p", 0)
    case.replace("system/fvSolution", "pRefCell 0; pRefValue 0;", "pRefPoint (1 0.5 0.5); pRefValue 2;")
    return case, ["icoFoam"], FLOW


@variant
def pressure_driven(test):
    case = test.duct(top="patch")
    case.append("0/U", """boundaryField { left { type pressureInletOutletVelocity; value uniform (0 0 0); }
        top { type inletOutlet; inletValue uniform (0 -0.1 0); value uniform (0.5 -0.1 0); } }
        internalField uniform (0 0 0);""")
    write_field(case, "p", 0, left="uniformTotalPressure; p0 table ((0 1) (1 3))", top=fixed(0.3),
                right="totalPressure; p0 uniform 0; value uniform 0")
    return case, ["icoFoam"], FLOW


@variant
def driven_walls(test):
    case = test.duct()
    write_field(case, "U", (1, 0, 0), "movingWallVelocity; value uniform (0 0 0)", right="zeroGradient",
                left="surfaceNormalFixedValue; refValue uniform -1; ramp table ((0 0.8) (1 3)); value uniform (1 0 0)",
                top="rotatingWallVelocity; origin (1 0 0.5); axis (0 2 1); omega table ((0 1) (1 5)); "
                    "value uniform (0 0 0)")
    write_field(case, "p", 0, "fixedFluxPressure", right="outletInlet; outletValue uniform 0.5; value uniform 0")
    return case, ["pimpleFoam"], FLOW


@variant
def blended_conditions(test):
    case = test.duct()
    write_field(case, "T", case.field("T"), left="outletInlet; outletValue uniform 3",
                top="mixed; refValue uniform 2; refGradient uniform 5; valueFraction uniform 0.3; value uniform 0")
    return case, ["scalarTransportFoam"], ("T",)


@variant
def freestream(test):
    case = test.duct(top="patch")
    for name, kind, value in (("U", "Velocity", "(1 0.1 0)"), ("p", "Pressure", 0)):
        entry = f"{{ type freestream{kind}; freestreamValue uniform {value}; value uniform {value}; }}"
        case.append(f"0/{name}", f"boundaryField {{ left {entry} right {entry} top {entry} }}")
    return case, ["icoFoam"], FLOW


@variant
def outer_correctors(test):
    case = test.duct()
    case.append("system/fvSolution", """PIMPLE { nOuterCorrectors 3; consistent yes; }
        relaxationFactors { fields { p 0.5; pFinal 1; } equations { U 0.8; } }""")
    return case, ["pimpleFoam"], FLOW


@variant
def adjusted_time_step(test):
    case = test.duct()
    set_scheme(case, "ddt", "default", "backward")
    case.append("system/controlDict", "adjustTimeStep yes; maxCo 0.3; writeControl adjustableRunTime; "
                                      "writeInterval 0.1; endTime 0.2; deltaT 0.005;")
    return case, ["pimpleFoam"], FLOW


@variant
def translated_cyclic(test):
    case = test.channel(corners=[(x + 0.3 * y, y, z) for x, y, z in CUBE], grading=(2, 1, 1))
    write_field(case, "U", [(0.5 + math.sin(cell) / 5, math.cos(2 * cell) / 5, 0) for cell in range(48)], "noSlip",
                top=fixed((1, 0, 0)))
    set_scheme(case, "div", "div(phi,U)", "Gauss linearUpwind grad(U)")
    return case, ["icoFoam"], FLOW


def sector(test, cells, **options):
    """A sixth of the gap between cylinders of radius 1 and 2, periodic about z."""
    def at(radius, degrees, z):
        return radius * math.cos(math.radians(degrees)), radius * math.sin(math.radians(degrees)), z

    corners = [at(radius, angle, z) for z in (0, 1) for radius, angle in ((1, 0), (2, 0), (2, 60), (1, 60))]
    arcs = " ".join(f"arc {a} {b} ({' '.join(map(repr, at(radius, 30, z)))})"
                    for a, b, radius, z in ((0, 3, 1, 0), (1, 2, 2, 0), (4, 7, 1, 1), (5, 6, 2, 1)))
    turned = "transform rotational; rotationAxis (0 0 1); rotationCentre (0 0 0);"
    case = test.block(cells, corners, edges=arcs, bottom=cyclic("top", turned), top=cyclic("bottom", turned),
                      back="empty", front="empty", **options)
    angles = [math.radians(60 * (j + 0.5) / cells[1]) for j in range(cells[1])]
    write_field(case, "U", (0, 0, 0), "noSlip", left=fixed([(-math.sin(a), math.cos(a), 0) for a in angles]))
    write_field(case, "p", 0)
    return case


@variant
def rotated_cyclic(test):
    return sector(test, (6, 8, 1)), ["icoFoam"], FLOW


@variant
def k_epsilon(test):
    case = test.turbulent_duct("kEpsilon")
    case.append("0/k", "boundaryField { left { type turbulentIntensityKineticEnergyInlet; intensity 0.1; } }")
    case.append("0/epsilon",
                "boundaryField { left { type turbulentMixingLengthDissipationRateInlet; mixingLength 0.1; } }")
    case.append("system/fvSolution", "SIMPLE { consistent yes; }")
    return case, ["simpleFoam"], (*FLOW, "k", "epsilon", "nut")


# On a warped mesh OpenFOAM's wall distance is an estimate, so the models that need one get a box.
BOX = [(2 * x, y, z) for x, y, z in CUBE]


@variant
def k_omega_sst(test):
    case = test.turbulent_duct("kOmegaSST", "nutUBlendedWallFunction", corners=BOX)
    case.append("0/omega", "boundaryField { left { type turbulentMixingLengthFrequencyInlet; mixingLength 0.1; } }")
    return case, ["simpleFoam"], (*FLOW, "k", "omega", "nut")


@variant
def spalart_allmaras(test):
    case = test.turbulent_duct("SpalartAllmaras", "nutUSpaldingWallFunction", corners=BOX)
    for name in ("nuTilda", "nut"):
        case.append(f"0/{name}",
                    "boundaryField { left { type freestream; freestreamValue uniform 0.004; value uniform 0.004; } }")
    return case, ["simpleFoam"], (*FLOW, "nuTilda", "nut")


@variant
def realizable_k_epsilon(test):
    return test.turbulent_duct("realizableKE", "nutUWallFunction"), ["simpleFoam"], (*FLOW, "k", "epsilon", "nut")


@variant
def rng_k_epsilon(test):
    case = test.turbulent_duct("RNGkEpsilon", "nutkRoughWallFunction; Ks uniform 0.02; Cs uniform 0.5")
    case.append("0/nut", """boundaryField { top { type nutkRoughWallFunction; Ks uniform 0.4; Cs uniform 0.3;
        value uniform 0; } }""")
    return case, ["simpleFoam"], (*FLOW, "k", "epsilon", "nut")


@variant
def k_omega(test):
    case = test.turbulent_duct("kOmega", "nutLowReWallFunction", nu=5e-4)
    case.replace("0/k", "kqRWallFunction", "kLowReWallFunction")
    return case, ["simpleFoam"], (*FLOW, "k", "omega", "nut")


@variant
def transient_k_epsilon(test):
    case = test.turbulent_duct("kEpsilon", dt=0.02, corners=BOX)
    set_scheme(case, "ddt", "default", "Euler")
    return case, ["pimpleFoam"], (*FLOW, "k", "epsilon", "nut")
