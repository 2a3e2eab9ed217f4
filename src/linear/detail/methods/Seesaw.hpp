#pragma once

#include <linear/detail/Equation.hpp>

namespace halocline::linear
{

/// An outer iteration that overshoots, as SIMPLEC does near its limit, takes back each pressure step with the
/// next. A method that leaves smooth errors damps that by accident, and ours leaves none. So where it is
/// seen, a solve spends part of its relTol on a shorter step.
class Seesaw
{
public:
    /// `ratio` is the coming step as a multiple of the last, the same on all ranks. If the step is to be
    /// shortened, this lowers the goal so that the target is still met.
    void foresee(double ratio, double relTol, Unknown& unknown);

    /// Shortens the step from `initial`, as foreseen.
    void damp(localIndex nRows, Unknown& unknown, const scalar* initial);

private:
    int nReversals_ = 0;
    int nSolvesToDamp_ = 0;

    /// The share of the present step that is given up.
    double cut_ = 0;
};

} // namespace halocline::linear
