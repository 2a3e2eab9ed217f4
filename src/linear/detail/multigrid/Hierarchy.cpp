#include <linear/detail/multigrid/Hierarchy.hpp>

namespace halocline::linear
{

void Hierarchy::prepare(FaceMatrix& matrix, const Equation& equation, const float* rowSum,
                        const Request& request, Aggregation aggregation)
{
    using enum Multigrid::Couplings;
    const auto refresh = [&](Multigrid::Couplings couplings)
    { return multigrid_->refresh(matrix.values(), rowSum, request.kind, couplings); };
    constexpr int fewCycles = 8;
    const int longest = std::ranges::max(latestCycles_);

    // Solves that were as long on fresh aggregates do not call for new ones.
    leastLongest_ = age_ < 2 ? 0 : age_ == 2 ? longest : std::min(leastLongest_, longest);
    const bool solvesAreShort =
        longest < fewCycles || (longest < 2 * fewCycles && 4 * longest <= 5 * leastLongest_);
    latestCycles_ = {0, latestCycles_[0], latestCycles_[1]};
    if (std::exchange(served_, request) == request)
    {
        refresh(unchanged);
        return;
    }
    if (multigrid_ && (aggregation == Aggregation::geometric || coarsenedEdition_ == request.edition))
    {
        refresh(summed);
        return;
    }
    if (multigrid_ && aggregation == Aggregation::adaptive)
    {
        constexpr int solvesBetweenChecks = 8;
        ++age_;
        const bool mayPay = !solvesAreShort || nCycles_ >= patience_;
        const bool due = mayPay && (age_ <= 2 || age_ % solvesBetweenChecks == 0);
        const bool shifted = refresh(due ? summed : keptIfClose);
        if (!(due || (shifted && !solvesAreShort)) || !multigrid_->isStale())
        {
            return;
        }

        // Couplings that keep shifting would otherwise cost more in coarsening than in cycles.
        constexpr int cyclesPerCoarsening = 50;
        patience_ = std::min(2 * patience_ + cyclesPerCoarsening, 20 * cyclesPerCoarsening);
    }

    // Coarsening takes more memory than anything else, so all that can be made again makes way.
    multigrid_.reset();
    matrix.dropValues();
    const SystemView& system = equation.system();
    const std::span<const scalar> weights = matrix.faces().faceWeights;
    multigrid_ = std::make_unique<Multigrid>(
        matrix, aggregation == Aggregation::geometric
                    ? matrix.weightedGraph(weights, weights, 1)
                    : matrix.weightedGraph(system.upper, system.lower, equation.scale()));
    coarsenedEdition_ = request.edition;
    age_ = 0;
    nCycles_ = 0;
    matrix.allocateValues();
    matrix.gatherValues(system.upper, system.lower, equation.scale(), matrix.values().data());
    refresh(summed);
    if (!matrix.faces().reproducible)
    {
        multigrid_->rememberCouplings();
    }
}

} // namespace halocline::linear
