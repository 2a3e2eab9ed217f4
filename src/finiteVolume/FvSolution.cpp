#include <finiteVolume/FvSolution.hpp>

#include <cmath>

namespace halocline
{
FvSolution::FvSolution(const FvMesh& mesh)
    : mesh_(mesh),
      file_(mesh.readDictionary("system/fvSolution")),
      solvers_({.nRows = mesh.nCells(),
                .nGhosts = mesh.nGhosts(),
                .owner = mesh.owner().first(mesh.nInternalFaces()),
                .neighbour = mesh.neighbour().first(mesh.nInternalFaces()),
                .globalRows = mesh.globalCells(),
                .plan = &mesh.ghostPlan(),
                .comm = mesh.comm(),
                .reproducible = mesh.reproducible(),
                .faceWeights = mesh.conductances().first(mesh.nInternalFaces())})
{
    if (const Dictionary* factors = file_.findDict("relaxationFactors"))
    {
        factors->refuseMisspelt({"fields", "equations"});
    }
}

template<class T>
void FvSolution::solve(const LinearSystem<T>& system, CellField<T>& psi, bool final)
{
    const Dictionary& controls = file_.subDict("solvers").subDict(final ? psi.name() + "Final" : psi.name());
    const auto performance =
        solvers_.solve(psi.name(), system, psi.values().first(mesh_.nCells() + mesh_.nGhosts()), controls);
    Solve components;
    if constexpr (std::is_arithmetic_v<T>)
    {
        components.push_back({psi.name(), performance});
    }
    else
    {
        for (int i = 0; i < 3; ++i)
        {
            if (system.solved[i])
            {
                components.push_back({psi.name() + "xyz"[i], performance[i]});
            }
        }
    }
    record(psi.name(), std::move(components));
}

template void FvSolution::solve(const LinearSystem<scalar>&, CellField<scalar>&, bool);
template void FvSolution::solve(const LinearSystem<vector>&, CellField<vector>&, bool);

void FvSolution::record(const std::string& field, Solve solve)
{
    for (const auto& [name, result] : solve)
    {
        if (!std::isfinite(result.initialResidual) || !std::isfinite(result.finalResidual))
        {
            throw Error("the solution for {} diverged at time {}; the times written so far are intact", name,
                        mesh_.time().name());
        }
        Info << fmt::format(
            "{}:  Solving for {}, Initial residual = {:g}, Final residual = {:g}, No Iterations {}\n",
            result.method, name, result.initialResidual, result.finalResidual, result.nIterations);
    }
    solves_[field].push_back(std::move(solve));
}

std::optional<scalar> FvSolution::relaxation(const std::string& kind, const std::string& field) const
{
    const Dictionary* factors = file_.findDict("relaxationFactors");
    // Old cases list the factors of both kinds together.
    if (factors != nullptr && (factors->findDict("fields") || factors->findDict("equations")))
    {
        factors = factors->findDict(kind);
    }
    if (factors == nullptr)
    {
        return std::nullopt;
    }
    const auto factor = factors->find<scalar>(finalIteration_ ? field + "Final" : field);
    return factor ? factor : factors->find<scalar>("default");
}

scalar initialResidual(const FvSolution::Solve& solve)
{
    scalar largest = 0;
    for (const FvSolution::Component& component : solve)
    {
        largest = std::max(largest, component.performance.initialResidual);
    }
    return largest;
}

} // namespace halocline
