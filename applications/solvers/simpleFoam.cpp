// Steady incompressible flow, laminar or turbulent, by SIMPLE (Patankar and Spalding 1972) or SIMPLEC.

#include <finiteVolume/Simulation.hpp>
#include <turbulence/TurbulenceModel.hpp>

using namespace halocline;

static void simpleFoam(Simulation& run)
{
    run.economise();
    const FvMesh& mesh = run.mesh();
    volScalarField p(mesh, "p", dimKinematicPressure);
    volVectorField U(mesh, "U", dimVelocity);
    surfaceScalarField phi("phi", dimFlux, fvc::flux(U));
    const auto turbulence = TurbulenceModel::New(U, phi);

    SolutionControl simple(mesh, "SIMPLE");
    const ReferenceLevel pressureLevel(p, simple.settings());

    while (run.loop())
    {
        {
            fvVectorMatrix UEqn(fvm::div(phi, U) + fvm::coriolis(U) + turbulence->divDevReff(U) ==
                                fvm::sources(U));
            relaxAndConstrain(UEqn);
            if (simple.momentumPredictor())
            {
                solveAndCorrect(UEqn == -fvc::grad(p));
            }

            PressureCorrector pressure(UEqn, p, phi, simple, pressureLevel);
            pressure.predictFlux();     // phiHbyA = flux(H/A)
            pressure.solvePressure();   // laplacian(1/A, p) == div(phiHbyA)
            pressure.correctVelocity(); // U = H/A - grad(p)/A
        }
        turbulence->correct();
        simple.endIfConverged(run.time());
    }
}

int main(int argc, char** argv)
{
    return runSolver(argc, argv,
                     {"simpleFoam",
                      "Steady incompressible flow, laminar or turbulent",
                      {"U", "p"},
                      {},
                      {CaseFeature::fvOptions, CaseFeature::MRF}},
                     simpleFoam);
}
