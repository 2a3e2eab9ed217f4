#include <multiphase/correctInitialFlux.hpp>

#include <fields/Economies.hpp>
#include <fields/dimensionSets.hpp>
#include <finiteVolume/FvSolution.hpp>
#include <finiteVolume/flowReports.hpp>
#include <finiteVolume/fvc.hpp>
#include <finiteVolume/fvm.hpp>
#include <finiteVolume/pressureSteps.hpp>

namespace halocline
{

void correctInitialFlux(surfaceScalarField& phi, const volVectorField& U, const volScalarField& p,
                        SolutionControl& control)
{
    const FvMesh& mesh = phi.mesh();
    if (mesh.reproducible() && mesh.time().index() > 0)
    {
        return;
    }
    std::vector<std::string> types;
    types.reserve(p.conditions().size());
    for (const auto& condition : p.conditions())
    {
        types.emplace_back(condition->traits().fixesValue ? "fixedValue" : "zeroGradient");
    }
    volScalarField pcorr("pcorr", p.dimensions(), CellField<scalar>(mesh, {}, 0), types);
    const ReferenceLevel level(pcorr, Dictionary::parse("pcorrRefCell 0; pcorrRefValue 0;"));
    mesh.shared<Economies>().setFluxRequired(pcorr.name());
    adjustPhi(phi, U, pcorr);
    const dimensionedScalar rAUf("rAUf", dimViscosity / p.dimensions(), scalar{1});

    // OpenFOAM 2.x has one entry for all correctors.
    const bool hasFinalEntry = mesh.shared<FvSolution>().settings().subDict("solvers").found("pcorrFinal");
    while (control.correctNonOrthogonal())
    {
        fvScalarMatrix equation(fvm::laplacian(rAUf, pcorr) == fvc::div(phi));
        level.applyTo(equation);
        equation.solve(control.finalNonOrthogonalIter() && hasFinalEntry);
        if (control.finalNonOrthogonalIter())
        {
            phi -= equation.flux();
        }
    }
    reportContinuityErrors(phi);
}

} // namespace halocline
