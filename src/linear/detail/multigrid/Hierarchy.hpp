#pragma once

#include <linear/detail/Equation.hpp>
#include <linear/detail/multigrid/Multigrid.hpp>

#include <optional>

namespace halocline::linear
{

/// One field's multigrid from solve to solve: it decides what of it must be made again. All is collective.
class Hierarchy
{
public:
    /// What a multigrid is wanted for.
    struct Request
    {
        Multigrid::Cycle kind;
        int component;

        /// Counts the changes of the field's coefficients.
        std::uint64_t edition;

        bool operator==(const Request&) const = default;
    };

    enum class Aggregation
    {
        /// Once, from the graph's face weights.
        geometric,

        /// From the matrix, and again when its couplings have shifted.
        adaptive,

        /// From every matrix, so that earlier solves leave no trace.
        fresh
    };

    void prepare(FaceMatrix& matrix, const Equation& equation, const float* rowSum, const Request& request,
                 Aggregation aggregation);

    float* apply(const float* b)
    {
        ++nCycles_;
        ++latestCycles_[0];
        return multigrid_->apply(b);
    }

private:
    std::unique_ptr<Multigrid> multigrid_;
    std::optional<Request> served_;
    std::uint64_t coarsenedEdition_ = 0;
    int age_ = 0;

    /// The cycles since the last coarsening, and how many must pass before another may be paid for.
    std::int64_t nCycles_ = 0;
    int patience_ = 0;

    /// Those of the last solves, since loose and tight ones take turns.
    std::array<int, 3> latestCycles_{};

    /// The least that the longest of those has been on the present aggregates.
    int leastLongest_ = 0;
};

} // namespace halocline::linear
