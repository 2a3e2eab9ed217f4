// Steady incompressible flow, laminar or turbulent, by SIMPLE (Patankar and Spalding 1972) or SIMPLEC.

#include <monitors/monitor.hpp>
#include <turbulence/TurbulenceModel.hpp>

using namespace halocline;

static void simpleFoam(Simulation& run)
{
    const FvMesh& mesh = run.mesh();
    volScalarField p(mesh, "p", dimKinematicPressure);
    volVectorField U(mesh, "U", dimVelocity);
    surfaceScalarField phi("phi", dimFlux, fvc::flux(U));
    const auto turbulence = TurbulenceModel::New(U, phi);

    SolutionControl simple(mesh, "SIMPLE");
    const ReferenceLevel pressureLevel(p, simple.settings());
    monitor(run);

    while (run.loop())
    {
        const CellField<scalar> previousP = p;
        const auto gradP = fvc::grad(p);

        fvVectorMatrix UEqn(fvm::div(phi, U) + turbulence->divDevReff(U));
        UEqn.relax();
        if (simple.momentumPredictor())
        {
            solve(UEqn == -gradP);
        }

        auto rAU = 1 / UEqn.A();
        auto HbyA = constrainHbyA(rAU * UEqn.H(), U);
        auto phiHbyA = fvc::flux(HbyA);
        adjustPhi(phiHbyA, U, p);
        if (simple.consistent())
        {
            makeConsistent(1 / (1 / rAU - UEqn.H1()), p, gradP, rAU, HbyA, phiHbyA);
        }

        while (simple.correctNonOrthogonal())
        {
            fvScalarMatrix pEqn(fvm::laplacian(rAU, p) == fvc::div(phiHbyA));
            pressureLevel.applyTo(pEqn);
            pEqn.solve();
            if (simple.finalNonOrthogonalIter())
            {
                phi = phiHbyA - pEqn.flux();
            }
        }
        reportContinuityErrors(phi);

        relax(p, previousP);
        U = std::move(HbyA) - rAU * fvc::grad(p);
        U.correctBoundaryConditions();

        turbulence->correct();
        simple.endIfConverged(run.time());
    }
}

int main(int argc, char** argv)
{
    return runSolver(argc, argv,
                     {"simpleFoam", "Steady incompressible flow, laminar or turbulent", {"U", "p"}},
                     simpleFoam);
}
