#include <linear/detail/methods/Recall.hpp>

#include <cmath>

namespace halocline::linear
{

int Recall::apply(const IterationContext& context, Unknowns unknowns)
{
    applied_ = false;
    tried_ = std::ranges::all_of(unknowns,
                                 [this](const Unknown* unknown) { return solves_[unknown->index][1].kept; });
    if (!tried_)
    {
        return 0;
    }

    // The two residuals are so alike that their sums need doubles.
    constexpr int nSums = 6;
    static_assert(3 * nSums <= Tally::capacity);
    const localIndex n = context.matrix.pattern->nPaddedRows();
    for (const Unknown* unknown : unknowns)
    {
        const auto& [newer, older] = solves_[unknown->index];
        forRows<double, nSums>(
            n,
            [now = unknown->r, last = newer.residual.data(),
             before = older.residual.data()]<class L>(L, localIndex row, auto* terms)
            {
                const auto r = L::load(now + row);
                const auto a = L::load(last + row);
                const auto b = L::load(before + row);
                terms[0] = a * a;
                terms[1] = a * b;
                terms[2] = b * b;
                terms[3] = a * r;
                terms[4] = b * r;
                terms[5] = r * r;
            },
            &context.tally.next(nSums));
    }
    const Tally::Totals totals = context.tally.reduce();
    for (std::size_t c = 0; c < unknowns.size(); ++c)
    {
        const double* dots = totals.data() + nSums * c;
        const double overlap = dots[1] / dots[0];
        const double rest = dots[2] - overlap * dots[1];
        double ofOlder = (dots[4] - overlap * dots[3]) / rest;

        // Large weights would magnify what the earlier solves left of their residuals.
        if (!(ofOlder * ofOlder * dots[2] < 4 * dots[5]))
        {
            ofOlder = 0;
        }
        const double ofNewer = dots[3] / dots[0] - overlap * ofOlder;
        if (!(ofNewer * dots[3] + ofOlder * dots[4] > 0.9 * dots[5]))
        {
            continue;
        }
        applied_ = true;
        const auto& [newer, older] = solves_[unknowns[c]->index];
        forRows<float>(n, [start = unknowns[c]->correction, a = static_cast<float>(ofNewer),
                           b = static_cast<float>(ofOlder), last = newer.correction.data(),
                           before = older.correction.data()]<class L>(L, localIndex row)
                       { L::store(start + row, a * L::load(last + row) + b * L::load(before + row)); });
    }

    // One fewer than last time, or the count could never fall.
    return applied_ ? std::max(nRecalledSweeps_ - 1, 1) : 0;
}

void Recall::remember(localIndex nPaddedRows, Unknowns unknowns, int nSweeps)
{
    // All of this costs about as much as two sweeps.
    constexpr int cost = 2;
    constexpr int solvesToSitOut = 16;
    nPlainSweeps_ = applied_ ? nPlainSweeps_ : nSweeps;
    nRecalledSweeps_ = applied_ ? nSweeps : 0;
    const bool failed = tried_ && nSweeps + cost > nPlainSweeps_;
    pause_ = failed ? solvesToSitOut : std::max(pause_ - 1, 0);
    applied_ = tried_ = false;
    if (pause_ > 0 || nPlainSweeps_ < 4 * cost)
    {
        solves_ = {};
        return;
    }
    for (const Unknown* unknown : unknowns)
    {
        auto& [newer, older] = solves_[unknown->index];
        std::swap(newer, older);
        newer.kept = true;
        newer.residual.assign(unknown->r, unknown->r + nPaddedRows);
        newer.correction.assign(unknown->correction, unknown->correction + nPaddedRows);
    }
}

} // namespace halocline::linear
