#pragma once

#include <linear/detail/methods/Iteration.hpp>

namespace halocline::linear
{

/// In a transient run, a solve's correction resembles those of the same solve in the steps before.
/// This starts it with their combination that lowers the error's energy most (after Fischer 1998).
class Projection
{
public:
    /// Corrects x and r of a symmetric system, unless that has lately not been worth its cost.
    /// Collective; the tally must be reduced again before remember().
    /// Returns the coming step as a multiple of the last, or 0 if it has not looked.
    double apply(const IterationContext& context, Unknown& unknown);

    /// Keeps the step from `initial` to the unknown's x.
    void remember(const SlicedPattern& pattern, const Unknown& unknown, const scalar* initial);

private:
    static constexpr int nKept = 2;
    static constexpr int solvesToSitOut = 12;

    std::array<Array<float>, nKept> corrections_;

    /// How many more solves to sit out.
    int pause_ = nKept;

    /// What the last start left of the residual, and the most for which it pays.
    double residualLeft_ = 0;
    double worthwhileResidual_ = 0;
};

} // namespace halocline::linear
