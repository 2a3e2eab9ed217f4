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

/// Calls `take(position, coefficients)` for each register's worth of the slot that starts at `slot`.
template<class L, class Take>
void forCoefficients(const scalar* const* sides, const EntryOrigin* origins, const OriginRun* runs,
                     std::size_t slot, const Take& take)
{
    constexpr int nParts = sliceRows / L::width;
    if (const OriginRun run = runs == nullptr ? OriginRun{} : runs[slot / sliceRows]; run.stride != 0)
    {
        const std::ptrdiff_t stride = run.stride;
        const scalar* first = sides[run.first.side()] + run.first.face();
        return forComponents<nParts>(
            [&](int part)
            {
                take(slot + part * L::width,
                     L::generate([=](int lane) { return first[stride * (part * L::width + lane)]; }));
            });
    }
    prefetchAhead(origins + slot);
    forComponents<nParts>(
        [&](int part)
        {
            take(slot + part * L::width,
                 L::generate([=, from = origins + slot + part * L::width](int lane)
                             { return sides[from[lane].side()][from[lane].face()]; }));
        });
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

template<int N, std::ptrdiff_t Stride, bool Pending>
[[gnu::noinline]] void storeSolution(scalar* x, localIndex nRows, Unknowns unknowns)
{
    std::array<Unknown, N> parts;
    forComponents<N>([&](int c) { parts[c] = *unknowns[c]; });
    for (localIndex row = 0; row < nRows; ++row, x += Stride)
    {
        // Adding zero clears the sign of a zero, which padding makes depend on the partition.
        forComponents<N>(
            [&](int c)
            {
                const Unknown& part = parts[c];
                x[part.index] = static_cast<scalar>(Pending ? part.x[row] + part.unit * part.correction[row]
                                                            : part.x[row]) +
                                0;
            });
    }
}

} // namespace

void Equation::load(const SystemView& system, Unknowns unknowns, bool asBefore)
{
    system_ = system;
    const localIndex nRows = matrix_.pattern().nRows();
    tally_.next().add(0, nRows);
    tally_.next().add(0, system_.lower.empty() && system_.ghostFactors.empty() ? 0 : 1);
    tally_.next().add(0, asBefore ? 0 : 1);
    withCount(unknowns.size(), [&](auto n) { loadSolution<n>(system_, nRows, unknowns, tally_); });
    const bool isotropic = spreadExtraDiag();
    const Tally::Totals totals = tally_.reduce();
    nGlobalRows_ = std::max(totals[0], 1.0);
    symmetric_ = totals[1] == 0;
    unchanged_ = totals[2] == 0;
    scale_ = (totals[3] < 0 ? -1 : 1) / powerOfTwoNear(totals[4] / nGlobalRows_);
    if (system_.lower.empty())
    {
        system_.lower = system_.upper;
    }
    for (std::size_t c = 0; c < unknowns.size(); ++c)
    {
        means_[c] = totals[5 + c] / nGlobalRows_;
        ghostFactors_[c].clear();
        for (std::size_t i = unknowns[c]->index; i < system_.ghostFactors.size(); i += system_.stride)
        {
            ghostFactors_[c].push_back(system_.ghostFactors[i]);
        }
        unknowns[c]->own = {unknowns[isotropic ? 0 : c]->own.rowSum, ghostFactors_[c]};
    }
}

void Equation::begin(Unknowns unknowns, bool fillValues, bool mayComeAgain)
{
    constexpr localIndex mostKeptEntries = 1 << 19;
    const SlicedPattern& pattern = matrix_.pattern();
    if (fillValues || gathering_ != Gathering::done)
    {
        gathering_ =
            mayComeAgain && pattern.nPositions() <= mostKeptEntries ? Gathering::whole : Gathering::byBlock;
    }
    withCount(unknowns.size(), [&](auto n) { findResiduals<n, true>(unknowns, fillValues); });
    gathering_ = gathering_ == Gathering::byBlock ? Gathering::byBlock : Gathering::done;
    for (Unknown* unknown : unknowns)
    {
        std::fill(unknown->own.rowSum + pattern.nRows(), unknown->own.rowSum + pattern.nPaddedRows(), 1);
    }
}

bool Equation::spreadExtraDiag()
{
    const std::size_t blockSize = sliceRows * system_.stride;
    extraBlocks_.assign(matrix_.pattern().nPaddedRows() / sliceRows, 0);
    extraValues_.assign(blockSize, 0);
    const scalar* value = system_.extraDiag;
    bool isotropic = true;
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
            extraValues_[(block + c) * sliceRows + row % sliceRows] += value[c];
            isotropic &= value[c] == value[0];
        }
        value += system_.stride;
    }
    return isotropic;
}

// A loop of its own has no rows to end, so the processor keeps many of its reads in flight.
std::ptrdiff_t Equation::gatherCoefficients(RowRange rows, bool fillValues)
{
    if (gathering_ == Gathering::done)
    {
        return 0;
    }
    static constexpr scalar nothing = 0;
    const std::array<const scalar*, 3> sides{system_.upper.data(), system_.lower.data(), &nothing};
    const Slice* slices = matrix_.pattern().view().slices;
    const RowRange positions{slices[rows.begin / sliceRows].firstSlot * sliceRows,
                             slices[rows.end / sliceRows].firstSlot * sliceRows};
    const bool whole = gathering_ == Gathering::whole;
    const std::ptrdiff_t first = whole ? 0 : positions.begin;
    gathered_.resize(whole ? matrix_.pattern().nPositions() : positions.end - first);
    simd::dispatch(
        [=, gathered = gathered_.data(), sides = sides.data(), scale = scale_, origins = matrix_.origins(),
         runs = matrix_.runs(), values = matrix_.values().data()](auto bytes)
        {
            using L = simd::Lanes<double, bytes / sizeof(double)>;
            const auto take = [=](std::ptrdiff_t position, const typename L::Pack& value)
            {
                L::store(gathered + (position - first), value);
                if (fillValues)
                {
                    L::store(values + position, scale * value);
                }
            };
            for (std::ptrdiff_t slot = positions.begin, end = positions.end; slot < end; slot += sliceRows)
            {
                prefetchAhead(values + slot);
                forCoefficients<L>(sides, origins, runs, slot, take);
            }
        });
    return first;
}

template<int N, bool First>
void Equation::findResiduals(Unknowns unknowns, bool fillValues)
{
    std::array<Unknown, N> parts;
    forComponents<N>([&](int c) { parts[c] = *unknowns[c]; });
    std::array<double, N> toFloat;
    forComponents<N>([&](int c) { toFloat[c] = scale_ / parts[c].unit; });
    const SlicedPattern& pattern = matrix_.pattern();

    const auto body = [parts, toFloat, system = system_, means = means_, scale = scale_,
                       nRows = pattern.nRows(), view = pattern.view(), extraBlocks = extraBlocks_.data(),
                       extraValues = extraValues_.data()]<class L>(L lanes, localIndex row, auto* terms,
                                                                   const auto& coefficientsAt)
    {
        typename L::Pack own[N];
        typename L::Pack flow[N] = {};
        typename L::Pack offDiagonal = {};
        forComponents<N>([&](int c) { own[c] = L::load(parts[c].x + row); });
        view.forEntries(lanes, row,
                        [&](auto position, auto columns)
                        {
                            const auto value = L::load(coefficientsAt(position));
                            offDiagonal += value;
                            forComponents<N>([&](int c)
                                             { flow[c] += value * (columns(parts[c].x) - own[c]); });
                        });
        const auto sharedDiag = loadRows<L>(system.diag.data(), 1, row, nRows);
        const auto place = static_cast<unsigned>(row); // so that the division is a shift
        const double* extra =
            extraValues + std::ptrdiff_t{extraBlocks[place / sliceRows]} * sliceRows + place % sliceRows;
        forComponents<N>(
            [&](int c)
            {
                const auto diag = sharedDiag + L::load(extra + parts[c].index * sliceRows);
                const auto rowSum = diag + offDiagonal;
                const auto product = rowSum * own[c] + flow[c];
                const auto b = loadRows<L>(system.source + parts[c].index, system.stride, row, nRows);
                const auto r = toFloat[c] * (b - product);
                L::store(parts[c].r + row, r);
                if (parts[c].correction != nullptr)
                {
                    L::store(parts[c].correction + row, r / (scale * diag));
                }
                terms[c] = L::abs(b - product);
                terms[N + c] = L::abs(diag * own[c]);
                if constexpr (First)
                {
                    L::store(parts[c].own.rowSum + row, scale * rowSum);
                    terms[2 * N + c] = L::abs(product - rowSum * means[c]) + L::abs(b - rowSum * means[c]);
                }
            });
    };
    constexpr int nSums = (First ? 3 : 2) * N;
    tally_.next(nSums);
    const auto inBlocks = [&](std::span<const RowRange> ranges)
    {
        constexpr localIndex rowsInCache = 512;
        for (const RowRange range : ranges)
        {
            for (localIndex begin = range.begin; begin < range.end; begin += rowsInCache)
            {
                const RowRange rows{begin, std::min(begin + rowsInCache, range.end)};
                const std::ptrdiff_t first = gatherCoefficients(rows, fillValues);
                const auto at = [first, gathered = gathered_.data()](std::ptrdiff_t position)
                { return gathered + (position - first); };
                forRows<double, nSums>(
                    std::span(&rows, 1), [body, at](auto lanes, localIndex row, auto* terms)
                    { body(lanes, row, terms, at); }, &tally_);
            }
        }
    };
    pattern.overlap<double>(MemberList(unknowns, &Unknown::x), MemberList(unknowns, &Unknown::own), inBlocks);

    const Tally::Totals totals = tally_.reduce();
    constexpr double small = 1e-20;
    for (int c = 0; c < N; ++c)
    {
        Unknown& unknown = *unknowns[c];
        unknown.norm = std::abs(scale_) * totals[c];
        unknown.noise = std::abs(scale_) * totals[N + c] * std::numeric_limits<scalar>::epsilon();
        if constexpr (First)
        {
            unknown.normFactor = std::abs(scale_) * (totals[2 * N + c] + small);
        }
        if (unknown.correction != nullptr)
        {
            std::fill(unknown.correction + pattern.nRows(), unknown.correction + pattern.nPaddedRows(), 0);
        }
    }
}

void Equation::updateResiduals(Unknowns unknowns)
{
    for (Unknown* unknown : unknowns)
    {
        if (std::exchange(unknown->pending, false))
        {
            addCorrection(matrix_.pattern().nPaddedRows(), unknown->unit, unknown->correction, unknown->x);
        }
        unknown->unit = powerOfTwoNear(unknown->norm / nGlobalRows_);
    }
    withCount(unknowns.size(), [&](auto n) { findResiduals<n, false>(unknowns, false); });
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
    if (unknowns.empty())
    {
        return;
    }
    const auto copy = [&]<int N, int Stride>()
    {
        (unknowns.front()->pending
             ? storeSolution<N, Stride, true>
             : storeSolution<N, Stride, false>)(system_.x, matrix_.pattern().nRows(), unknowns);
    };
    if (system_.stride == 1)
    {
        copy.operator()<1, 1>();
    }
    else
    {
        withCount(unknowns.size(), [&](auto n) { copy.template operator()<n, 3>(); });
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
