"""Cases in the words of OpenFOAM 2.x and of openfoam.org give the answer of the same case in v2412's."""
from support.options import Table, append, new_file, patch, replace, scheme

TABLE = Table(__file__)


def renamed(old, new):
    return lambda case: (case / old).rename(case / new)


steady = TABLE.case("steady", lambda test: test.turbulent_duct("kEpsilon"), "simpleFoam", ("U", "p", "k"), 1e-3)
transient = TABLE.case("transient", lambda test: test.duct(), "pimpleFoam", ("U", "p"))
EXACT = {"tolerance": 1e-12}

# OpenFOAM 2.x
OLD_MODEL = new_file("constant/RASProperties", "RASModel kEpsilon; turbulence on; printCoeffs on;")
alone = steady.same("RASProperties", OLD_MODEL, lambda case: (case / "constant/turbulenceProperties").unlink(), **EXACT)
alone.same("RASModel", new_file("constant/turbulenceProperties", "simulationType RASModel;"))
alone.same("old_coefficients", append("constant/RASProperties", "kEpsilonCoeffs { C2 1.7; }"),
           like=steady.option("C2", append("constant/turbulenceProperties", "RAS { C2 1.7; }"), tolerance=5e-5))
alone.refused("old_unknown_model", append("constant/RASProperties", "RASModel LaunderGibsonRSTM;"),
              saying="RASProperties:2")
transient.same("old_laminar", new_file("constant/RASProperties", "RASModel laminar; turbulence off; printCoeffs on;"),
               new_file("constant/turbulenceProperties", "simulationType RASModel;"))
transient.same("old_terms", scheme("div", "default", "none"), scheme("laplacian", "default", "none"),
               *(scheme("div", term, "Gauss linear") for term in ("div(phi,U)", "div((nuEff*dev(T(grad(U)))))")),
               *(scheme("laplacian", term, "Gauss linear corrected")
                 for term in ("laplacian(nuEff,U)", "laplacian(rAUf,p)")),
               new_file("constant/transportProperties", "transportModel Newtonian; nu nu [0 2 -1 0 0 0 0] 0.05;"))
transient.same("old_flowRate", patch("U", "left", "flowRateInletVelocity; flowRate 0.8"),
               like=transient.option("flowRate", patch("U", "left", "flowRateInletVelocity; volumetricFlowRate 0.8")))

transient.refused("groovyBC", patch("U", "left", 'groovyBC; valueExpression "vector(1,0,0)"'), saying="exprFixedValue")
transient.refused("macro_in_other_case", append("constant/transportProperties", "Nu0 0.1; nu $nu0;"),
                  saying="did you mean '$Nu0'?")
transient.same("stock_libs", append("system/controlDict", 'libs ("libscotchDecomp.so" "libOpenFOAM.so");'))
transient.same("other_libs", append("system/controlDict", 'libs (forces "libmine.so");'), warns="data: libmine.so")

# openfoam.org
MODULAR = (append("system/controlDict", "application foamRun; solver incompressibleFluid;"),
           renamed("constant/turbulenceProperties", "constant/momentumTransport"),
           renamed("constant/transportProperties", "constant/physicalProperties"),
           replace("constant/physicalProperties", "transportModel Newtonian", "viscosityModel constant"))
run_steady = steady.same("foamRun_steady", *MODULAR, command="foamRun", **EXACT)
run_steady.same("steady_by_PIMPLE", append("system/fvSolution", """#remove (PISO SIMPLE PIMPLE)
    scheme $fvSchemes!ddtSchemes/default;
    PIMPLE {
    #ifeq ($scheme steadyState)
        nOuterCorrectors 1; nNonOrthogonalCorrectors 1;
    #else
        nNonOrthogonalCorrectors 0;
    #endif
    }"""))
run = transient.same("foamRun", *MODULAR, command="foamRun")
run.formula("foamRun_in_parallel", check=lambda test, case: test.assertIn("pimpleFoam", case.log), parallel=True)
run.same("transient_by_PISO", append("system/fvSolution", "#remove PIMPLE"))
run.same("solver_option", append("system/controlDict", "#remove solver"), command="foamRun -solver incompressibleFluid")
run.refused("other_module", append("system/controlDict", "solver shockFluid;"), saying="'shockFluid'")
run.refused("other_module_by_option", command="foamRun -solver XiFluid", saying="'XiFluid'")
originals = run.same("original_fields", renamed("0/U", "0/U.orig"), new_file("0/p.orig", "not read"))
originals.formula("original_fields_decomposed", check=lambda test, case: test.assert_fields_agree(
    test.solved(originals.unsolved(), "foamRun", ranks=2), case, ("U", "p"), 1e-9))
run.same("entry_of_another_file", new_file("constant/water", "fluid { nu 0.025; }"),
         append("constant/physicalProperties", 'nu #calc "2*${${FOAM_CASE}/constant/water!fluid/nu}";'))
run.refused("files_in_a_loop", append("constant/physicalProperties", "nu $physicalProperties!nu;"),
            saying="macros lead through more than")
run.same("units", replace("0/U", "[0 1 -1 0 0 0 0]", "[velocity]"),
         patch("U", "left", "fixedValue; value uniform (3.6 0.36 0) [km/hr]"),
         append("constant/physicalProperties", "nu 500 [cm^2/s];"))


def transports_as_scalarTransportFoam(test, case):
    test.assert_fields_agree(case, test.solved(transient.unsolved(), "scalarTransportFoam"), ("T",), 1e-9)


run.formula("functions_module", append("system/controlDict", "solver functions; subSolver incompressibleFluid;"),
            new_file("system/functions", "T { type scalarTransport; field T; diffusivity constant; D 0.05; "
                     "nCorr 1; tolerance 0; }"),
            check=transports_as_scalarTransportFoam)

Options = TABLE.tests()

if __name__ == "__main__":
    TABLE.main()
