// Diffusion of a scalar, such as heat in a solid.

#include <finiteVolume/incompressible.hpp>
#include <monitors/monitor.hpp>

using namespace halocline;

static void laplacianFoam(Simulation& run)
{
    const FvMesh& mesh = run.mesh();
    volScalarField T(mesh, "T");
    std::optional<volScalarField> varyingDT;
    if (mesh.hasFieldFile("DT"))
    {
        varyingDT.emplace(mesh, "DT", dimViscosity);
    }
    const CellField<scalar> DT = varyingDT ? CellField<scalar>(*varyingDT) : CellField<scalar>(mesh, "DT", readDiffusivity(mesh, "DT").value);
    volVectorField gradT("gradT", T.dimensions() / Dimensions{0, 1}, fvc::grad(T));

    SolutionControl simple(mesh, "SIMPLE");
    monitor(run);

    while (run.loop())
    {
        while (simple.correctNonOrthogonal())
        {
            solve(fvm::ddt(T) - fvm::laplacian(DT, T));
        }
        gradT = fvc::grad(T);
        simple.endIfConverged(run.time());
    }
}

int main(int argc, char** argv)
{
    return runSolver(argc, argv, {"laplacianFoam", "Diffusion of a scalar", {"T"}}, laplacianFoam);
}
