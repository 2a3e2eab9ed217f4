// icoFoam for a fluid whose viscosity follows the rate of strain.

#include <fields/functions.hpp>
#include <finiteVolume/Simulation.hpp>
#include <finiteVolume/incompressible.hpp>

using namespace halocline;

static void nonNewtonianIcoFoam(Simulation& run)
{
    run.economise();
    const FvMesh& mesh = run.mesh();
    volScalarField p(mesh, "p", dimKinematicPressure);
    volVectorField U(mesh, "U", dimVelocity);
    surfaceScalarField phi("phi", dimFlux, fvc::flux(U));
    TransportModel& fluid = transportOf(mesh);

    SolutionControl piso(mesh, "PISO");
    const ReferenceLevel pressureLevel(p, piso.settings());

    while (run.loop())
    {
        reportCourantNumber(phi);
        fluid.correct();

        fvVectorMatrix UEqn(fvm::ddt(U) + fvm::div(phi, U) - fvm::laplacian(fluid.nu(), U) -
                            (fvc::grad(U) & fvc::grad(fluid.nu())));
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
    return runSolver(argc, argv,
                     {"nonNewtonianIcoFoam", "Transient laminar flow of a non-Newtonian fluid", {"U", "p"}},
                     nonNewtonianIcoFoam);
}
