"""interFoam: MULES, compression, surface tension, contact angles, conditions and controls."""
from support.buoyant import AT_REST, flume, tank
from support.options import Table, append, patch, replace, scheme

TABLE = Table(__file__)
FIELDS = ("U", "p_rgh", "p", "alpha.water", "phi")
WET = "alpha alpha.water; alphaMin 0.3"


def phase(entries):
    return append("system/fvSolution", f'solvers {{ "alpha.water.*" {{ {entries} }} }}')


def control(entries):
    return append("system/fvSolution", f"PIMPLE {{ {entries} }}")


def fluids(entries):
    return append("constant/transportProperties", entries)


def contact(limit, kind="constant", angles="theta0 50"):
    return patch("alpha.water", "back", f"{kind}AlphaContactAngle; {angles}; limit {limit}; value uniform 0")


closed = TABLE.case("tank", tank, "interFoam", FIELDS)
opened = TABLE.case("flume", flume, "interFoam", FIELDS)

closed.option("nAlphaCorr", phase("nAlphaCorr 2;"))
closed.option("subCycles", phase("nAlphaSubCycles 3;"), control("nOuterCorrectors 2;"), parallel=True)
closed.option("cAlpha", phase("cAlpha 2;"))
closed.option("icAlpha", phase("icAlpha 0.4;"))
closed.refused("scAlpha", phase("scAlpha 0.5;"), saying="supported")
closed.option("smoothCurvature", phase("nAlphaSmoothCurvature 2;"))
tight = closed.option("strong_compression", phase("cAlpha 6;"))
for key, value in (("nLimiterIter", 1), ("extremaCoeff", 0.05), ("boundaryExtremaCoeff", 0.1), ("smoothLimiter", 0.5)):
    tight.option(key, phase(f"{key} {value};"))
for name in ("vanLeer", "interfaceCompression"):
    closed.option(f"compressed_by_{name}", scheme("div", "div(phirb,alpha)", f"Gauss {name}"))
closed.option("carried_by_linearUpwind", scheme("div", "div(phi,alpha)", "Gauss linearUpwind grad(alpha)"))
closed.option("nHat", scheme("grad", "nHat", "leastSquares"))
closed.option("alpha_gradient", scheme("grad", "grad(alpha.water)", "leastSquares"))
closed.option("density_gradient", scheme("grad", "grad(rho)", "leastSquares"))
closed.option("density_snGrad", scheme("snGrad", "snGrad(rho)", "uncorrected"))
closed.option("without_predictor", control("momentumPredictor no;"))
closed.option("frozenFlow", control("frozenFlow yes;"))
closed.option("pRefValue", control("pRefCell 100; pRefValue 1000;"))
closed.option("backward_momentum", scheme("ddt", "default", "backward"), scheme("ddt", "ddt(alpha)", "Euler"))
closed.option("maxAlphaCo", append("system/controlDict", "adjustTimeStep yes; maxCo 0.06; maxAlphaCo 0.03; "
                                   "stopAt nextWrite;"))
closed.option("no_tension", fluids("sigma 0;"))
closed.same("sigma_as_a_model", fluids("sigma { type constant; sigma 20; }"))

closed.option("contact_gradient", contact("gradient"), parallel=True)
for limit in ("none", "alpha", "zeroGradient"):
    closed.option(f"contact_{limit}", contact(limit))
closed.option("contact_dynamic", contact("gradient", "dynamic", "theta0 70; thetaA 100; thetaR 40; uTheta 0.5"))

implicit = opened.option("MULESCorr", phase("MULESCorr yes; nLimiterIter 3;"))
twice = implicit.option("implicit_correctors", phase("nAlphaCorr 3; nLimiterIter 5; cAlpha 4;"))
twice.option("alphaApplyPrevCorr", phase("alphaApplyPrevCorr yes;"), parallel=True)
twice.option("implicit_contact", contact("gradient"))
implicit.option("implicit_subCycles", phase("nAlphaSubCycles 2;"))

opened.option("open_without_predictor", control("momentumPredictor no;"))
opened.option("prghPressure", patch("p_rgh", "top", "prghPressure; p uniform 30; value uniform 0"))
opened.option("prghTotalPressure", patch("p_rgh", "top", "prghTotalPressure; p0 uniform 30; value uniform 0"))
opened.option("massFlowRate", patch("U", "left", f"flowRateInletVelocity; massFlowRate 500; value {AT_REST}"))
twice.option("variableHeight",
             patch("alpha.water", "left", "variableHeightFlowRate; lowerBound 0.2; upperBound 0.9; value uniform 0.5"),
             patch("U", "left", "variableHeightFlowRateInletVelocity; flowRate 0.6; alpha alpha.water; "
                   "value uniform (1 0 0)"), parallel=True)
for name, speed in (("fast", 2), ("slow", 0.3)):
    opened.option(f"outletPhaseMeanVelocity_{name}", patch(
        "U", "right", f"outletPhaseMeanVelocity; Umean {speed}; alpha alpha.water; value uniform (1 0 0)"))

opened.option("permeable_wall",
              patch("U", "right", f"permeableAlphaPressureInletOutletVelocity; {WET}; value {AT_REST}"),
              patch("p_rgh", "right", f"prghPermeableAlphaTotalPressure; {WET}; p uniform 5; value uniform 0"))
implicit.option("localEuler", scheme("ddt", "default", "localEuler"), control(
    "maxCo 0.3; maxAlphaCo 0.1; rDeltaTSmoothingCoeff 1; rDeltaTDampingCoeff 0.1; nAlphaSpreadIter 0; "
    "nAlphaSweepIter 0; maxDeltaT 0.03;"), parallel=True)
closed.option("CrankNicolson", scheme("ddt", "default", "CrankNicolson 0.7"), parallel=True)
implicit.same("implicit_CrankNicolson", scheme("ddt", "ddt(alpha)", "CrankNicolson 0.7"))

turbulent = TABLE.case("kEpsilon", lambda test: flume(test, "kEpsilon"), "interFoam", (*FIELDS, "k", "nut"))
weighted = (replace("constant/turbulenceProperties", "simulationType", "density variable; simulationType"),
            *(scheme("div", f"div(rhoPhi,{field})", "Gauss upwind") for field in ("k", "epsilon", "omega")))
turbulent.option("variable_density", *weighted, parallel=True)
shear = TABLE.case("kOmegaSST", lambda test: flume(test, "kOmegaSST"), "interFoam", (*FIELDS, "k", "nut"))
shear.option("variable_density_kOmegaSST", *weighted)

closed.refused("three_phases", fluids("phases (water air oil);"), saying="there must be two different phases")
closed.refused("no_density", fluids("air { rho 0; }"), saying="rho must be positive")
closed.refused("no_sub_cycle", phase("nAlphaSubCycles 0;"), saying="nAlphaSubCycles must be from 1")
closed.refused("no_cAlpha", replace("system/fvSolution", "cAlpha 1;", ""), saying="cAlpha")
closed.refused("backward_fraction", scheme("ddt", "default", "backward"), saying="ddt scheme of a phase fraction")
ORG_ANGLE = "contactAngle; theta0 50; limit none; value uniform 0"
closed.same("org_contactAngle", patch("alpha.water", "back", ORG_ANGLE), like=TABLE.rows["contact_none"])
closed.refused("org_dynamic_angle", patch("alpha.water", "back", f"{ORG_ANGLE}; uTheta 1"), saying="only a constant")
closed.same("no_pcorrFinal", replace("system/fvSolution", '"(p_rgh|pcorr).*"', '"(p_rgh.*|pcorr)"'))
closed.refused("reflex_angle", contact("none", angles="theta0 200"), saying="theta0 must be from 0 to 180")

Options = TABLE.tests()
if __name__ == "__main__":
    TABLE.main()
