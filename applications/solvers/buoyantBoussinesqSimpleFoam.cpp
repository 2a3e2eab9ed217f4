// Steady flow driven by small differences of temperature, laminar or turbulent, by SIMPLE.

#include <buoyancy/BoussinesqFluid.hpp>
#include <buoyancy/BuoyantCorrector.hpp>
#include <fields/dimensionSets.hpp>
#include <turbulence/TurbulenceModel.hpp>

using namespace halocline;

static void buoyantBoussinesqSimpleFoam(Simulation& run)
{
    run.economise();
    const FvMesh& mesh = run.mesh();
    volScalarField T(mesh, "T", dimTemperature);
    volScalarField p_rgh(mesh, "p_rgh", dimKinematicPressure);
    volVectorField U(mesh, "U", dimVelocity);
    surfaceScalarField phi("phi", dimFlux, fvc::flux(U));
    const auto turbulence = TurbulenceModel::New(U, phi);
    BoussinesqFluid fluid(T);

    SolutionControl simple(mesh, "SIMPLE");
    ReducedPressure pressure(p_rgh, fluid.rhok(), simple);

    while (run.loop())
    {
        {
            fvVectorMatrix UEqn(fvm::div(phi, U) + fvm::coriolis(U) + turbulence->divDevReff(U) ==
                                fvm::sources(U));
            relaxAndConstrain(UEqn);
            if (simple.momentumPredictor())
            {
                solveAndCorrect(UEqn == pressure.netForce(pressure.buoyancy()));
            }

            {
                fvScalarMatrix TEqn(fvm::div(phi, T) - fvm::laplacian(fluid.alphaEff(), T) ==
                                    fvm::sources(T));
                relaxAndConstrain(TEqn);
                solveAndCorrect(TEqn);
                fluid.correct(); // rhok = 1 - beta (T - TRef)
            }

            BuoyantCorrector corrector(UEqn, pressure.buoyancy(), pressure, phi, simple);
            corrector.predictFlux();     // phiHbyA = flux(H/A) + buoyancy/A
            corrector.solvePressure();   // laplacian(1/A, p_rgh) == div(phiHbyA)
            corrector.correctVelocity(); // U = H/A + (buoyancy - grad(p_rgh))/A
            pressure.update();           // p = p_rgh + rhok g.x
        }
        turbulence->correct();
        simple.endIfConverged(run.time());
    }
}

int main(int argc, char** argv)
{
    return runSolver(argc, argv,
                     {.name = "buoyantBoussinesqSimpleFoam",
                      .summary = "Steady buoyant flow, laminar or turbulent",
                      .requiredFields = {"T", "U", "p_rgh"},
                      .handles = {CaseFeature::fvOptions, CaseFeature::MRF}},
                     buoyantBoussinesqSimpleFoam);
}
