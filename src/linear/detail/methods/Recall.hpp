#pragma once

#include <linear/detail/methods/Iteration.hpp>

namespace halocline::linear
{

/// In a transient run a solve's residual is nearly a combination of those of the steps before. This starts
/// sweeps from the same combination of those steps' corrections. Unlike Projection it needs no product with
/// the matrix, and no symmetry.
class Recall
{
public:
    /// Changes the start of each unknown whose residual is familiar. Returns how many sweeps to make before
    /// the first measurement, or 0 if it has changed none. Collective.
    int apply(const IterationContext& context, Unknowns unknowns);

    /// Keeps the unknowns' residuals and pending corrections, for as long as that saves sweeps.
    void remember(localIndex nPaddedRows, Unknowns unknowns, int nSweeps);

private:
    struct Solve
    {
        /// The same on all ranks, even one without rows.
        bool kept = false;
        Array<float> residual;
        Array<float> correction;
    };

    /// By component, the newer first.
    std::array<std::array<Solve, 2>, 3> solves_;

    /// Of the last solve without it, and of the last with it.
    int nPlainSweeps_ = 0;
    int nRecalledSweeps_ = 0;
    bool applied_ = false;
    bool tried_ = false;

    /// How many more solves to sit out.
    int pause_ = 0;
};

} // namespace halocline::linear
