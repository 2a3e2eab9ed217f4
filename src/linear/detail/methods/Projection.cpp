#include <linear/detail/methods/Projection.hpp>

#include <cmath>

namespace halocline::linear
{

double Projection::apply(const IterationContext& context, Unknown& unknown)
{
    if (pause_ > 0)
    {
        --pause_;
        return 0;
    }
    const localIndex n = context.matrix.pattern->nPaddedRows();
    const WorkVectors::Lease products(context.work, nKept);
    const std::array directions{corrections_[0].data(), corrections_[1].data()};
    multiplyPairAndDot(context.matrix, unknown.own.rowSum, directions, unknown.r, products,
                       context.tally.next(7));
    const Tally::Totals dots = context.tally.reduce();

    // Eliminates the newer direction from the older, and drops the older if little of it is left.
    const double overlap = dots[1] / dots[0];
    const double rest = dots[2] - overlap * dots[1];
    const auto older = static_cast<float>(rest > 1e-5 * dots[2] ? (dots[4] - overlap * dots[3]) / rest : 0);
    const auto newer = static_cast<float>(dots[3] / dots[0] - overlap * older);
    if (!std::isfinite(newer))
    {
        pause_ = solvesToSitOut;
        return 0;
    }

    unknown.doubt += floatRounding * (std::abs(newer) * dots[5] + std::abs(older) * dots[6]) * unknown.unit;
    forRows<double, 1>(
        n,
        [=, x = unknown.x, r = unknown.r, unit = unknown.unit, a = double{newer}, b = double{older},
         first = products[0], second = products[1]]<class L>(L, localIndex row, auto* terms)
        {
            L::store(x + row, L::load(x + row) + unit * (a * L::load(directions[0] + row) +
                                                         b * L::load(directions[1] + row)));
            const auto residual = L::load(r + row) - a * L::load(first + row) - b * L::load(second + row);
            terms[0] = L::abs(residual);
            L::store(r + row, residual);
        },
        &context.tally.next());
    context.tally.deliverLater(residualLeft_);
    worthwhileResidual_ = 0.7 * unknown.norm / unknown.unit;
    return dots[3] / dots[0];
}

void Projection::remember(const SlicedPattern& pattern, const Unknown& unknown, const scalar* initial)
{
    if (std::exchange(residualLeft_, 0) > worthwhileResidual_)
    {
        pause_ = solvesToSitOut;
    }
    if (pause_ >= nKept)
    {
        return;
    }
    std::swap(corrections_[0], corrections_[1]);
    corrections_[0].resize(pattern.nColumns(), 0);
    float* correction = corrections_[0].data();
    const double scale = 1 / unknown.unit;
    for (localIndex row = 0; row < pattern.nRows(); ++row)
    {
        correction[row] = static_cast<float>(scale * (unknown.x[row] - initial[row]));
    }
}

} // namespace halocline::linear
