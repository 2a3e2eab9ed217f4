// Transient laminar flow of an incompressible Newtonian fluid, by the PISO algorithm (Issa 1986).

#include <finiteVolume/incompressible.hpp>
#include <monitors/monitor.hpp>

using namespace halocline;

static void icoFoam(Simulation& run)
{
    const FvMesh& mesh = run.mesh();
    const NamedScalar nu = readDiffusivity(mesh, "nu");
    volScalarField p(mesh, "p", dimKinematicPressure);
    volVectorField U(mesh, "U", dimVelocity);
    surfaceScalarField phi("phi", dimFlux, fvc::flux(U));

    SolutionControl piso(mesh, "PISO");
    const ReferenceLevel pressureLevel(p, piso.settings());
    monitor(run);

    while (run.loop())
    {
        reportCourantNumber(phi);

        fvVectorMatrix UEqn(fvm::ddt(U) + fvm::div(phi, U) - fvm::laplacian(nu, U));
        if (piso.momentumPredictor())
        {
            solve(UEqn == -fvc::grad(p));
        }

        const auto rAU = 1 / UEqn.A();
        const auto phiCorrection = fvc::interpolate(rAU) * fvc::ddtCorr(U, phi);
        while (piso.correct())
        {
            auto HbyA = constrainHbyA(rAU * UEqn.H(), U);
            auto phiHbyA = fvc::flux(HbyA) + phiCorrection;
            adjustPhi(phiHbyA, U, p);

            while (piso.correctNonOrthogonal())
            {
                fvScalarMatrix pEqn(fvm::laplacian(rAU, p) == fvc::div(phiHbyA));
                pressureLevel.applyTo(pEqn);
                pEqn.solve(piso.finalInnerIter());
                if (piso.finalNonOrthogonalIter())
                {
                    phi = phiHbyA - pEqn.flux();
                }
            }
            reportContinuityErrors(phi);

            U = std::move(HbyA) - rAU * fvc::grad(p);
            U.correctBoundaryConditions();
        }
    }
}

int main(int argc, char** argv)
{
    return runSolver(argc, argv, {"icoFoam", "Transient laminar incompressible flow", {"U", "p"}}, icoFoam);
}
