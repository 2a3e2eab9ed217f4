// A passive scalar, carried by a given flow and diffusing.

#include <finiteVolume/Simulation.hpp>
#include <finiteVolume/incompressible.hpp>

using namespace halocline;

static void scalarTransportFoam(Simulation& run)
{
    run.economise();
    const FvMesh& mesh = run.mesh();
    const CaseDiffusivity DT(mesh, "DT");
    volScalarField T(mesh, "T");
    const volVectorField U(mesh, "U", dimVelocity);
    const surfaceScalarField phi("phi", dimFlux, fvc::flux(U));

    SolutionControl simple(mesh, "SIMPLE");
    reportCourantNumber(phi);

    while (run.loop())
    {
        while (simple.correctNonOrthogonal())
        {
            fvScalarMatrix TEqn(fvm::ddt(T) + fvm::div(phi, T) - fvm::laplacian(DT(), T) == fvm::sources(T));
            relaxAndConstrain(TEqn);
            solveAndCorrect(TEqn);
        }
        simple.endIfConverged(run.time());
    }
}

int main(int argc, char** argv)
{
    return runSolver(
        argc, argv,
        {"scalarTransportFoam", "A passive scalar in a given flow", {"T", "U"}, {}, {CaseFeature::fvOptions}},
        scalarTransportFoam);
}
