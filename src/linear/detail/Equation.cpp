#include <linear/detail/Equation.hpp>

#include <cmath>

namespace halocline::linear
{
namespace
{

/// Reads the caller's arrays, which have no padding and may hold several components.
template<class L>
auto loadRows(const scalar* values, std::ptrdiff_t stride, localIndex row, localIndex nRows)
{
    if (row + L::width > nRows)
    {
        double last[L::width] = {};
        for (localIndex i = row; i < nRows; ++i)
        {
            last[i - row] = values[i * stride];
        }
        return L::load(last);
    }
    const scalar* first = values + row * stride;
    return stride == 1 ? L::load(first) : L::generate([=](int lane) { return first[3 * lane]; });
}

template<class L>
auto loadCoefficients(const scalar* const* sides, const EntryOrigin* origins, const OriginRun* runs,
                      std::size_t position)
{
    const OriginRun run = runs[position / sliceRows];
    if (const std::ptrdiff_t stride = run.stride; stride != 0)
    {
        const scalar* first = sides[run.first.side()] + run.first.face() +
                              stride * static_cast<std::ptrdiff_t>(position % sliceRows);
        return L::generate([=](int lane) { return first[stride * lane]; });
    }
    return L::generate([=, from = origins + position](int lane)
                       { return sides[from[lane].side()][from[lane].face()]; });
}

double powerOfTwoNear(double value)
{
    return std::isnormal(value) ? std::ldexp(1.0, std::ilogb(value)) : 1;
}

template<int N>
void loadSolution(const SystemView& system, localIndex nRows, Unknowns unknowns, Tally& tally)
{
    std::array<const scalar*, N> from;
    std::array<double*, N> to;
    forComponents<N>(
        [&](int c)
        {
            from[c] = system.x + unknowns[c]->index;
            to[c] = unknowns[c]->x;
        });
    forRows<double, N + 2>(
        padToSlices(nRows),
        [=, diag = system.diag.data(), stride = system.stride]<class L>(L, localIndex row, auto* terms)
        {
            terms[0] = loadRows<L>(diag, 1, row, nRows);
            terms[1] = L::abs(terms[0]);
            forComponents<N>(
                [&](int c)
                {
                    terms[2 + c] = loadRows<L>(from[c], stride, row, nRows);
                    L::store(to[c] + row, terms[2 + c]);
                });
        },
        &tally.next(N + 2));
}

template<int N>
[[gnu::noinline]] void storeSolution(const SystemView& system, localIndex nRows, Unknowns unknowns)
{
    std::array<const double*, N> from;
    std::array<scalar*, N> to;
    forComponents<N>(
        [&](int c)
        {
            from[c] = unknowns[c]->x;
            to[c] = system.x + unknowns[c]->index;
        });
    const std::ptrdiff_t stride = system.stride;
    for (localIndex row = 0; row < nRows; ++row)
    {
        // Adding zero clears the sign of a zero, which padding makes depend on the partition.
        forComponents<N>([&](int c) { to[c][row * stride] = static_cast<scalar>(from[c][row]) + 0; });
    }
}

} // namespace

void Equation::begin(const SystemView& system, Unknowns unknowns)
{
    system_ = system;
    load(unknowns);
    spreadExtraDiag();
    withCount(unknowns.size(), [&](auto n) { findResiduals<n, true>(unknowns); });
    const SlicedPattern& pattern = matrix_.pattern();
    for (Unknown* unknown : unknowns)
    {
        std::fill(unknown->own.rowSum + pattern.nRows(), unknown->own.rowSum + pattern.nPaddedRows(), 1);
    }
}

void Equation::load(Unknowns unknowns)
{
    const localIndex nRows = matrix_.pattern().nRows();
    tally_.next().add(0, nRows);
    tally_.next().add(0, system_.lower.empty() && system_.ghostFactors.empty() ? 0 : 1);
    withCount(unknowns.size(), [&](auto n) { loadSolution<n>(system_, nRows, unknowns, tally_); });
    const Tally::Totals totals = tally_.reduce();
    nGlobalRows_ = std::max(totals[0], 1.0);
    symmetric_ = totals[1] == 0;
    scale_ = (totals[2] < 0 ? -1 : 1) / powerOfTwoNear(totals[3] / nGlobalRows_);
    if (system_.lower.empty())
    {
        system_.lower = system_.upper;
    }
    for (std::size_t c = 0; c < unknowns.size(); ++c)
    {
        means_[c] = totals[4 + c] / nGlobalRows_;
        ghostFactors_[c].clear();
        for (std::size_t i = unknowns[c]->index; i < system_.ghostFactors.size(); i += system_.stride)
        {
            ghostFactors_[c].push_back(system_.ghostFactors[i]);
        }
        unknowns[c]->own.ghostFactors = ghostFactors_[c];
    }
}

void Equation::spreadExtraDiag()
{
    const std::size_t blockSize = sliceRows * system_.stride;
    extraBlocks_.assign(matrix_.pattern().nPaddedRows() / sliceRows, 0);
    extraValues_.assign(blockSize, 0);
    const scalar* value = system_.extraDiag;
    for (const localIndex row : system_.extraRows)
    {
        localIndex& block = extraBlocks_[row / sliceRows];
        if (block == 0)
        {
            block = static_cast<localIndex>(extraValues_.size() / sliceRows);
            extraValues_.resize(extraValues_.size() + blockSize, 0);
        }
        for (std::size_t c = 0; std::cmp_less(c, system_.stride); ++c)
        {
            extraValues_[(block + c) * sliceRows + row % sliceRows] += *value++;
        }
    }
}

template<int N, bool First>
void Equation::findResiduals(Unknowns unknowns)
{
    std::array<Unknown, N> parts;
    forComponents<N>([&](int c) { parts[c] = *unknowns[c]; });
    std::array<double, N> toFloat;
    forComponents<N>([&](int c) { toFloat[c] = scale_ / parts[c].unit; });
    static constexpr scalar nothing = 0;
    const std::array<const scalar*, 3> sides{system_.upper.data(), system_.lower.data(), &nothing};
    const SlicedPattern& pattern = matrix_.pattern();

    const auto body = [parts, toFloat, sides = sides.data(), system = system_, means = means_, scale = scale_,
                       nRows = pattern.nRows(), view = pattern.view(), origins = matrix_.origins(),
                       runs = matrix_.runs(), values = matrix_.values().data(),
                       extraBlocks = extraBlocks_.data(),
                       extraValues = extraValues_.data()]<class L>(L lanes, localIndex row, auto* terms)
    {
        typename L::Pack own[N];
        typename L::Pack flow[N] = {};
        typename L::Pack offDiagonal = {};
        forComponents<N>([&](int c) { own[c] = L::load(parts[c].x + row); });
        view.forEntries(lanes, row,
                        [&](auto position, auto fetch)
                        {
                            const auto value = loadCoefficients<L>(sides, origins, runs, position);
                            if constexpr (First)
                            {
                                L::store(values + position, scale * value);
                            }
                            offDiagonal += value;
                            forComponents<N>([&](int c) { flow[c] += value * (fetch(parts[c].x) - own[c]); });
                        });
        const auto sharedDiag = loadRows<L>(system.diag.data(), 1, row, nRows);
        const double* extra =
            extraValues + std::ptrdiff_t{extraBlocks[row / sliceRows]} * sliceRows + row % sliceRows;
        forComponents<N>(
            [&](int c)
            {
                const auto diag = sharedDiag + L::load(extra + parts[c].index * sliceRows);
                const auto rowSum = diag + offDiagonal;
                const auto product = rowSum * own[c] + flow[c];
                const auto b = loadRows<L>(system.source + parts[c].index, system.stride, row, nRows);
                L::store(parts[c].r + row, toFloat[c] * (b - product));
                terms[c] = L::abs(b - product);
                if constexpr (First)
                {
                    L::store(parts[c].own.rowSum + row, scale * rowSum);
                    terms[N + c] = L::abs(product - rowSum * means[c]) + L::abs(b - rowSum * means[c]);
                }
                else
                {
                    terms[N + c] = L::abs(diag * own[c]);
                }
            });
    };
    tally_.next(2 * N);
    pattern.overlap<double>(MemberList(unknowns, &Unknown::x), MemberList(unknowns, &Unknown::own),
                            [&](std::span<const RowRange> ranges)
                            { forRows<double, 2 * N>(ranges, body, &tally_); });

    const Tally::Totals totals = tally_.reduce();
    constexpr double small = 1e-20;
    for (int c = 0; c < N; ++c)
    {
        unknowns[c]->norm = std::abs(scale_) * totals[c];
        if constexpr (First)
        {
            unknowns[c]->normFactor = std::abs(scale_) * (totals[N + c] + small);
        }
        else
        {
            unknowns[c]->noise = std::abs(scale_) * totals[N + c] * std::numeric_limits<scalar>::epsilon();
        }
    }
}

void Equation::updateResiduals(Unknowns unknowns)
{
    for (Unknown* unknown : unknowns)
    {
        unknown->unit = powerOfTwoNear(unknown->norm / nGlobalRows_);
    }
    withCount(unknowns.size(), [&](auto n) { findResiduals<n, false>(unknowns); });
}

void Equation::rescaleResiduals(Unknowns unknowns)
{
    // Leaves room for squares, and for a correction that is far larger than its residual.
    const auto outOfRange = [this](const Unknown* unknown)
    {
        const double typical = unknown->norm / nGlobalRows_ / unknown->unit;
        return typical < 1e-10 || typical > 1e6;
    };
    if (std::any_of(unknowns.begin(), unknowns.end(), outOfRange))
    {
        updateResiduals(unknowns);
    }
}

void Equation::store(Unknowns unknowns) const
{
    if (!unknowns.empty())
    {
        withCount(unknowns.size(),
                  [&](auto n) { storeSolution<n>(system_, matrix_.pattern().nRows(), unknowns); });
    }
}

void Equation::restore(Unknown& unknown) const
{
    const SlicedPattern& pattern = matrix_.pattern();
    for (std::ptrdiff_t row = 0; row < pattern.nPaddedRows(); ++row)
    {
        unknown.x[row] = row < pattern.nRows() ? system_.x[row * system_.stride + unknown.index] : 0;
    }
}

} // namespace halocline::linear
