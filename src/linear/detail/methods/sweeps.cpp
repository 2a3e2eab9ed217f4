#include <linear/detail/methods/methods.hpp>

#include <linear/detail/matrix/lineSweep.hpp>

#include <cmath>
#include <optional>

namespace halocline::linear
{
namespace
{

/// What the kernels need of N unknowns, to be captured by value.
template<int N>
struct SweptRows
{
    MatrixRows<float> rows;
    std::array<float*, N> rowSums;
    std::array<float*, N> b;
    std::array<float*, N> x;

    SweptRows(const Matrix& matrix, Unknowns unknowns, Direction direction)
        : rows(rowsOf(matrix, direction)),
          rowSums(rowSumsOf<N>(MemberList(unknowns, &Unknown::own))),
          b(fixedCount<N>(MemberList(unknowns, &Unknown::r))),
          x(fixedCount<N>(MemberList(unknowns, &Unknown::correction)))
    {
    }

    /// Calls `use(c, residual, next, magnitude)` with each component's residual, the values that would cancel
    /// it, and the size of its terms.
    template<class L, class Use>
    void relax(L lanes, localIndex row, Use use) const
    {
        const auto products = rows.times(lanes, row, rowSums, x);
        forComponents<N>(
            [&](int c)
            {
                const auto r = L::load(b[c] + row) - products.sum[c];
                use(c, r, products.own[c] + r / (L::load(rowSums[c] + row) - products.offDiagonal),
                    products.magnitude[c]);
            });
    }
};

template<int N>
void gaussSeidelSweep(const Matrix& matrix, Unknowns unknowns, Direction direction, bool byLines)
{
    matrix.pattern->fillGhosts<float>(MemberList(unknowns, &Unknown::correction),
                                      MemberList(unknowns, &Unknown::own));
    const localIndex n = matrix.pattern->nPaddedRows();
    const SweptRows<N> swept(matrix, unknowns, direction);
    if (byLines && matrix.pattern->runsInLines())
    {
        return direction == Direction::forward
                   ? sweepLines<Direction::forward>(matrix, swept.rowSums, swept.b, swept.x)
                   : sweepLines<Direction::backward>(matrix, swept.rowSums, swept.b, swept.x);
    }
    forRows<float>(n,
                   [=]<class L>(L lanes, localIndex done)
                   {
                       const localIndex row = direction == Direction::forward ? done : n - L::width - done;
                       swept.relax(lanes, row, [&](int c, auto /*r*/, auto next, auto /*magnitude*/)
                                   { L::store(swept.x[c] + row, next); });
                   });
}

/// Sums the magnitudes of each residual and, if `NSums` has room, those of each product's terms. Unknowns
/// that have a spare vector get the next Jacobi iterate in it.
template<int N, int NSums>
void measure(const Matrix& matrix, Unknowns unknowns, Tally& tally)
{
    forMatrixRows<NSums>(
        matrix, MemberList(unknowns, &Unknown::own), MemberList(unknowns, &Unknown::correction),
        [swept = SweptRows<N>(matrix, unknowns, Direction::forward),
         spare = fixedCount<N>(MemberList(unknowns, &Unknown::spare))]<class L>(L lanes, localIndex row,
                                                                                auto* terms)
        {
            swept.relax(lanes, row,
                        [&](int c, auto r, auto next, auto magnitude)
                        {
                            terms[c] = L::abs(r);
                            if constexpr (NSums > N)
                            {
                                terms[N + c] = magnitude;
                            }
                            if (spare[0] != nullptr)
                            {
                                L::store(spare[c] + row, next);
                            }
                        });
        },
        &tally.next(NSums));
}

/// Sweeps in batches, measures the residuals after each, and foresees from their rate how long the next is.
class Sweeper
{
public:
    /// Without an order the sweeps are Jacobi's.
    Sweeper(const IterationContext& context, Unknowns unknowns, std::optional<SweepOrder> order, double rate)
        : context_(context), unknowns_(unknowns), order_(order), perIteration_(order ? 2 : 4)
    {
        for (Unknown* unknown : unknowns)
        {
            const double done = unknown->nIterations;
            most_ = std::min(most_, perIteration_ * (context.maxIter - done));
            fewest_ = std::max(fewest_, perIteration_ * (context.minIter - done - 1) + 1);
            unknown->estimate = unknown->norm;
        }
        rates_.fill(rate);
    }

    /// `firstBatch` is for a start that is better than the rate would say, and otherwise 0.
    Outcome run(int firstBatch = 0)
    {
        const std::array usualRates = rates_;

        // Beyond this many further sweeps, a factorisation and a Krylov method cost less.
        constexpr double worthwhile = 50;

        // The first sweeps of a flow carry the residual along, and say little of the rate.
        constexpr int enoughToJudge = 4;
        double batch = firstBatch > 0   ? firstBatch
                       : rates_[0] == 0 ? enoughToJudge
                                        : std::min(sweepsNeeded(), worthwhile);
        for (int round = 0;; ++round)
        {
            sweep(static_cast<int>(std::min(std::max(batch, fewest_ - made_), most_ - made_)));
            if (round == 0)
            {
                firstRate_ = meanRate();
                rates_ = firstBatch > 0 && usualRates[0] > 0 ? usualRates : rates_;
            }
            const auto atGoal = [](const Unknown* unknown) { return unknown->estimate < unknown->goal; };
            if (std::ranges::all_of(unknowns_, atGoal) || (made_ >= most_ && made_ <= enoughToJudge))
            {
                return finish(Outcome::finished);
            }
            batch = sweepsNeeded();
            if (batch > std::min(worthwhile, most_ - made_))
            {
                // One direction may fail where both do not.
                const bool oneWay = order_ && !std::exchange(order_->alternates, true);
                if (made_ >= most_ || (made_ >= enoughToJudge && !oneWay))
                {
                    return meanRate() < 1 && made_ > 2 * enoughToJudge ? finish(Outcome::gaveUp)
                                                                       : Outcome::declined;
                }
                batch = enoughToJudge;
            }
        }
    }

    int nSweeps() const { return made_; }

    /// The slowest component's, over the first batch and over all.
    double firstRate() const { return firstRate_; }

    double meanRate() const
    {
        double fall = 1e-30;
        for (const Unknown* unknown : unknowns_)
        {
            fall = std::isfinite(unknown->estimate) ? std::max(fall, unknown->estimate / unknown->norm)
                                                    : HUGE_VAL;
        }
        return std::pow(fall, 1.0 / made_);
    }

private:
    template<int N>
    void sweepComponents(int count)
    {
        for (const int end = made_ + count; made_ < end; ++made_)
        {
            if (order_)
            {
                const bool forward = order_->startsForward != (order_->alternates && made_ % 2 == 1);
                gaussSeidelSweep<N>(context_.matrix, unknowns_,
                                    forward ? Direction::forward : Direction::backward, order_->byLines);
                continue;
            }
            // The measurement that ended the last batch has done the first sweep of this one.
            if (made_ == 0 || made_ > end - count)
            {
                Tally unread(UPstream::selfComm, false);
                measure<N, N>(context_.matrix, unknowns_, unread);
            }
            for (Unknown* unknown : unknowns_)
            {
                std::swap(unknown->correction, unknown->spare);
            }
        }
        measure<N, 2 * N>(context_.matrix, unknowns_, context_.tally);
    }

    void sweep(int count)
    {
        // The start from r / diag counts as a sweep of Jacobi's.
        const int steps = count + static_cast<int>(made_ == 0 && !order_);
        withCount(unknowns_.size(), [&](auto n) { sweepComponents<n>(count); });
        const Tally::Totals sums = context_.tally.reduce();
        for (std::size_t c = 0; c < unknowns_.size(); ++c)
        {
            const double norm = sums[c] * unknowns_[c]->unit;
            rates_[c] = std::pow(norm / std::exchange(unknowns_[c]->estimate, norm), 1.0 / steps);
            roundings_[c] = floatRounding * sums[unknowns_.size() + c] * unknowns_[c]->unit;
        }
    }

    double sweepsNeeded() const
    {
        // A batch that falls short costs one more measurement, so this aims a little lower.
        constexpr double aim = 0.85;
        double most = 1;
        for (std::size_t c = 0; c < unknowns_.size(); ++c)
        {
            if (const double excess = unknowns_[c]->estimate / unknowns_[c]->goal; !(excess < 1))
            {
                most = rates_[c] < 1 ? std::max(most, std::ceil(std::log(aim / excess) / std::log(rates_[c])))
                                     : HUGE_VAL;
            }
        }
        return most;
    }

    Outcome finish(Outcome outcome) const
    {
        for (std::size_t c = 0; c < unknowns_.size(); ++c)
        {
            Unknown* unknown = unknowns_[c];
            unknown->pending = true;
            unknown->nIterations += (made_ + perIteration_ - 1) / perIteration_;
            unknown->doubt += roundings_[c];
        }
        return outcome;
    }

    const IterationContext& context_;
    Unknowns unknowns_;
    std::optional<SweepOrder> order_;
    int perIteration_;
    double most_ = HUGE_VAL;
    double fewest_ = 0;
    int made_ = 0;
    std::array<double, 3> rates_{};

    /// How far rounding may have moved each of the last measurements.
    std::array<double, 3> roundings_{};
    double firstRate_ = 1;
};

/// Early in a run, and now and then later, a solve tries another order than the best so far.
std::optional<SweepOrder> trialFor(const SweepHistory& history)
{
    constexpr std::uint64_t period = 24;
    const std::uint64_t count = history.nSolves;
    if (history.rate == 0 || (count != 3 && count != 5 && count % period != 0))
    {
        return std::nullopt;
    }
    const bool forward = count == 3 || count % (2 * period) == 0;
    const bool isPresentOrder = !history.order.alternates && history.order.startsForward == forward;
    return SweepOrder{
        .startsForward = forward, .alternates = isPresentOrder, .byLines = history.order.byLines};
}

} // namespace

Outcome sweeps(const IterationContext& context, Unknowns unknowns, SweepHistory* history, Recall* recall)
{
    if (history == nullptr)
    {
        return Sweeper(context, unknowns, std::nullopt, 0).run();
    }
    if (history->pause > 0)
    {
        --history->pause;
        return Outcome::declined;
    }
    ++history->nSolves;

    // A start from earlier solves says nothing of how good the sweeps are.
    const int firstBatch = recall != nullptr ? recall->apply(context, unknowns) : 0;
    const std::optional<SweepOrder> trial = firstBatch > 0 ? std::nullopt : trialFor(*history);
    Sweeper sweeper(context, unknowns, trial.value_or(history->order), history->rate);
    const Outcome outcome = sweeper.run(firstBatch);
    if (recall != nullptr && outcome == Outcome::finished)
    {
        recall->remember(context.matrix.pattern->nPaddedRows(), unknowns, sweeper.nSweeps());
    }
    else if (recall != nullptr)
    {
        *recall = {};
    }
    if (firstBatch > 0 || (trial && !(sweeper.firstRate() < history->rate)))
    {
        return outcome;
    }
    history->order = trial.value_or(history->order);
    history->rate = sweeper.meanRate();

    // Following lines doubles a sweep's cost. A run of fast sweeps may owe its speed to the diagonal, so
    // that is dropped, but never again once it has been missed.
    history->needsLines = history->needsLines || (!history->order.byLines && !(history->rate < 0.25));
    history->order.byLines = history->needsLines || !(history->rate < 0.2) || sweeper.nSweeps() < 4;
    if (outcome != Outcome::finished || !(history->rate < 1))
    {
        // Sweeps that fail early in a run often do well a few solves later.
        *history = {.nSolves = history->nSolves,
                    .pause = static_cast<int>(std::min<std::uint64_t>(history->nSolves - 1, 8)),
                    .needsLines = history->needsLines};
    }
    return outcome;
}

} // namespace halocline::linear
