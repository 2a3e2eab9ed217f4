#pragma once

#include <Pstream/ExactSum.hpp>

namespace halocline::linear
{

/// Sums over all ranks that travel in one reduction. Each kernel adds to the next free ones.
class Tally
{
public:
    static constexpr int capacity = 18;
    using Totals = std::array<double, capacity>;

    /// Exact sums do not depend on the order of their terms.
    Tally(Communicator comm, bool exact) : comm_(comm), exactSums_(exact ? capacity : 0) {}

    bool exact() const { return !exactSums_.empty(); }

    /// Gives the next kernel `count` sums of its own, which it numbers from 0.
    Tally& next(int count = 1)
    {
        first_ = used_;
        used_ += count;
        return *this;
    }

    void add(int sum, double term)
    {
        if (exact())
        {
            exactSums_[first_ + sum].add(term);
        }
        sums_[first_ + sum] += term;
    }

    void addExactly(int sum, std::span<const double> terms) { exactSums_[first_ + sum].add(terms); }

    /// Lets the one sum given out so far travel with the next reduction, which stores it here and does not
    /// return it.
    void deliverLater(double& total) { passenger_ = &total; }

    /// The sums in the order in which they were given out; then starts afresh. Collective.
    Totals reduce();

    /// Starts afresh without a reduction.
    void discard();

private:
    Communicator comm_;
    Totals sums_{};
    std::vector<ExactSum> exactSums_;
    double* passenger_ = nullptr;
    int first_ = 0;
    int used_ = 0;
};

} // namespace halocline::linear
