// Transient laminar flow of an incompressible Newtonian fluid, by the PISO algorithm (Issa 1986).

#include <finiteVolume/Simulation.hpp>
#include <finiteVolume/incompressible.hpp>

using namespace halocline;

static void icoFoam(Simulation& run)
{
    run.economise();
    const FvMesh& mesh = run.mesh();
    const CaseDiffusivity nu(mesh, "nu");
    volScalarField p(mesh, "p", dimKinematicPressure);
    volVectorField U(mesh, "U", dimVelocity);
    surfaceScalarField phi("phi", dimFlux, fvc::flux(U));

    SolutionControl piso(mesh, "PISO");
    const ReferenceLevel pressureLevel(p, piso.settings());

    while (run.loop())
    {
        reportCourantNumber(phi);

        fvVectorMatrix UEqn(fvm::ddt(U) + fvm::div(phi, U) - fvm::laplacian(nu(), U));
        if (piso.momentumPredictor())
        {
            solve(UEqn == -fvc::grad(p));
        }

        PressureCorrector pressure(UEqn, p, phi, piso, pressureLevel);
        while (piso.correct())
        {
            pressure.predictFlux();     // phiHbyA = flux(H/A)
            pressure.solvePressure();   // laplacian(1/A, p) == div(phiHbyA)
            pressure.correctVelocity(); // U = H/A - grad(p)/A
        }
    }
}

int main(int argc, char** argv)
{
    return runSolver(argc, argv, {"icoFoam", "Transient laminar incompressible flow", {"U", "p"}}, icoFoam);
}
