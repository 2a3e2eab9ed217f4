#include <finiteVolume/SolutionControl.hpp>

#include <finiteVolume/FvSolution.hpp>

namespace halocline
{

SolutionControl::SolutionControl(const FvMesh& mesh, const std::string& algorithm)
    : mesh_(mesh),
      algorithm_(algorithm),
      settings_(mesh.shared<FvSolution>().settings().subDictOrEmpty(algorithm))
{
    mesh.shared<FvSolution>().settings().refuseMisspelt({algorithm, "solvers", "relaxationFactors"});
    settings_.refuseMisspelt({"nCorrectors", "nOuterCorrectors", "nNonOrthogonalCorrectors",
                              "momentumPredictor", "consistent", "residualControl", "pRefCell", "pRefPoint",
                              "pRefValue", "PhiRefCell", "PhiRefPoint", "PhiRefValue", "turbOnFinalIterOnly",
                              "ddtCorr"});
    const auto count = [&](const std::string& key, int least)
    {
        constexpr int most = 100'000;
        const int value = settings_.getOr(key, least);
        if (value < least || value > most)
        {
            throw settings_.error(key, fmt::format("{} must be from {} to {}", key, least, most));
        }
        return value;
    };
    outer_.count = count("nOuterCorrectors", 1);
    corrector_.count = count("nCorrectors", 1);
    nonOrthogonal_.count = count("nNonOrthogonalCorrectors", 0) + 1;
    if (settings_.getOr("frozenFlow", false) || !settings_.getOr("solveFlow", true))
    {
        throw settings_.error("a frozen flow is not supported");
    }
}

bool SolutionControl::correctOuter()
{
    FvSolution& solution = mesh_.shared<FvSolution>();
    if (algorithm_ != "PIMPLE")
    {
        outer_.index = 1 - outer_.index;
        return outer_.index != 0;
    }
    const int pass = outer_.index + 1;
    if (pass > 2 && pass < outer_.count && meetsResidualControl(true))
    {
        Info << fmt::format("PIMPLE: converged in {} iterations\n", pass);
        outer_.index = outer_.count - 1;
    }
    const bool goesOn = outer_.next();
    solution.setFinalIteration(outer_.isLast());
    if (goesOn && outer_.count > 1)
    {
        Info << fmt::format("PIMPLE: iteration {}\n", pass);
    }
    return goesOn;
}

bool SolutionControl::correctsTurbulence() const
{
    return algorithm_ != "PIMPLE" || outer_.isLast() || !settings_.getOr("turbOnFinalIterOnly", true);
}

bool SolutionControl::finalInnerIter() const
{
    return corrector_.isLast() && nonOrthogonal_.isLast() &&
           (outer_.isLast() || !settings_.getOr("finalOnLastPimpleIterOnly", false));
}

bool SolutionControl::meetsResidualControl(bool byOuterCorrector) const
{
    const Dictionary* limits = settings_.findDict(
        byOuterCorrector && settings_.found("outerCorrectorResidualControl") ? "outerCorrectorResidualControl"
                                                                             : "residualControl");
    bool checked = false;
    for (const auto& [field, solves] : mesh_.shared<FvSolution>().solves())
    {
        if (limits == nullptr || !limits->found(field))
        {
            continue;
        }
        checked = true;
        const scalar first = initialResidual(solves.front());
        const scalar present = byOuterCorrector ? initialResidual(solves.back()) : first;
        const Dictionary* limit = limits->findDict(field);
        const scalar tolerance = limit ? limit->get<scalar>("tolerance") : limits->get<scalar>(field);
        const scalar relative = limit && byOuterCorrector ? limit->getOr<scalar>("relTol", 0) : 0;
        if (present >= std::max(tolerance, relative * first))
        {
            return false;
        }
    }
    return checked;
}

void SolutionControl::endIfConverged(Time& time) const
{
    if (meetsResidualControl(false))
    {
        Info << fmt::format("\n{} solution converged in {} iterations\n\n", algorithm_, time.name());
        time.writeAndEnd();
    }
}

void relax(volScalarField& field, const CellField<scalar>& previous)
{
    if (const auto factor = field.mesh().shared<FvSolution>().fieldRelaxation(field.name()))
    {
        std::ranges::transform(field.values(), previous.values(), field.values().begin(),
                               [&](scalar now, scalar before) { return before + *factor * (now - before); });
    }
}

} // namespace halocline
