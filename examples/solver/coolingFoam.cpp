// Conduction in a thin plate that loses heat to the air over its faces. T is the excess over the air's
// temperature. The program runs in parallel, restarts and takes every option of Halocline's own solvers.
//
//     cd fin && blockMesh && mpirun -np 2 coolingFoam -parallel

#include <Pstream/output.hpp>
#include <fields/reductions.hpp>
#include <finiteVolume/Simulation.hpp>
#include <finiteVolume/incompressible.hpp>

using namespace halocline;

static void coolingFoam(Simulation& run)
{
    const FvMesh& mesh = run.mesh();
    const Dictionary properties = mesh.readDictionary("constant/transportProperties");
    const NamedScalar DT{"DT", properties.getDimensioned("DT", {0, 2, -1})};
    const CellField<scalar> cooling(mesh, "cooling", properties.getDimensioned("cooling", {0, 0, -1}));
    volScalarField T(mesh, "T");

    while (run.loop())
    {
        solve(fvm::ddt(T) - fvm::laplacian(DT, T) + fvm::Sp(cooling, T));
        Info << "T is between " << gMin(T) << " and " << gMax(T) << nl;
    }
}

int main(int argc, char** argv)
{
    return runSolver(argc, argv, {"coolingFoam", "Conduction with heat loss to the air", {"T"}}, coolingFoam);
}
