// Diffusion of a scalar, such as heat in a solid.

#include <finiteVolume/Simulation.hpp>
#include <finiteVolume/incompressible.hpp>

using namespace halocline;

static void laplacianFoam(Simulation& run)
{
    run.economise();
    const FvMesh& mesh = run.mesh();
    volScalarField T(mesh, "T");
    std::optional<volScalarField> varyingDT;
    std::optional<CaseDiffusivity> uniformDT;
    mesh.hasFieldFile("DT") ? void(varyingDT.emplace(mesh, "DT", dimViscosity))
                            : void(uniformDT.emplace(mesh, "DT"));
    const auto DT = [&] { return varyingDT ? Diffusivity(*varyingDT) : Diffusivity((*uniformDT)()); };

    const Dimensions dimGradient = T.dimensions() / Dimensions{0, 1};
    const CellField<scalar> zeros(mesh, {}, 0);
    std::array gradT{volScalarField("gradTx", dimGradient, zeros),
                     volScalarField("gradTy", dimGradient, zeros),
                     volScalarField("gradTz", dimGradient, zeros)};
    volVectorField flux("flux", dimViscosity * dimGradient, CellField<vector>(mesh, {}, vector::Zero()));
    const auto deriveOutput = [&]
    {
        const auto gradient = fvc::grad(T);
        for (int axis = 0; axis < 3; ++axis)
        {
            gradT[axis] = gradient.component(axis);
        }
        flux = varyingDT ? *varyingDT * gradient : (*uniformDT)() * gradient;
    };

    SolutionControl simple(mesh, "SIMPLE");
    run.observe(
        [&]
        {
            if (run.time().writeTime())
            {
                deriveOutput();
            }
        });

    while (run.loop())
    {
        while (simple.correctNonOrthogonal())
        {
            fvScalarMatrix TEqn(fvm::ddt(T) - fvm::laplacian(DT(), T) == fvm::sources(T));
            fvOptionsOf(mesh).constrain(TEqn);
            solveAndCorrect(TEqn);
        }
        simple.endIfConverged(run.time());
    }
}

int main(int argc, char** argv)
{
    return runSolver(argc, argv,
                     {"laplacianFoam", "Diffusion of a scalar", {"T"}, {}, {CaseFeature::fvOptions}},
                     laplacianFoam);
}
