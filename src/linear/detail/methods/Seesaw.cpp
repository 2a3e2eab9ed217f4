#include <linear/detail/methods/Seesaw.hpp>

namespace halocline::linear
{

void Seesaw::foresee(double ratio, double relTol, Unknown& unknown)
{
    // Correctors reverse steps too, but with much smaller ones.
    nReversals_ = ratio > -1.5 && ratio < -0.5 ? nReversals_ + 1 : 0;

    // The damping outlasts the sign of it, which slower modes hide long before it has died away.
    constexpr int enoughReversals = 3;
    constexpr int lasting = 30;
    nSolvesToDamp_ = nReversals_ >= enoughReversals ? lasting : std::max(nSolvesToDamp_ - 1, 0);

    // A smaller cut does not repay the closer solve that it needs.
    constexpr double least = 0.02;
    constexpr double most = 0.05;
    const double spare = std::min(most, relTol / 2);
    cut_ = nSolvesToDamp_ > 0 && spare >= least ? spare : 0;

    // The residual is linear in the step, so its norm lies under the line between those at the two ends.
    unknown.goal = (unknown.goal - cut_ * unknown.norm) / (1 - cut_);
}

void Seesaw::damp(localIndex nRows, Unknown& unknown, const scalar* initial)
{
    const double cut = std::exchange(cut_, 0);
    if (cut == 0)
    {
        return;
    }
    for (localIndex row = 0; row < nRows; ++row)
    {
        unknown.x[row] -= cut * (unknown.x[row] - initial[row]);
    }
    unknown.doubt += unknown.norm;
}

} // namespace halocline::linear
