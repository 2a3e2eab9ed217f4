#include <linear/detail/matrix/Tally.hpp>

#include <algorithm>

namespace halocline::linear
{

Tally::Totals Tally::reduce()
{
    const int count = std::exchange(used_, 0);
    Totals totals = std::exchange(sums_, {});
    if (exact())
    {
        halocline::reduce(std::span(exactSums_.data(), count), sumOp<ExactSum>(), UPstream::msgType(), comm_);
        for (int i = 0; i < count; ++i)
        {
            totals[i] = std::exchange(exactSums_[i], {}).value();
        }
    }
    else
    {
        halocline::reduce(std::span(totals.data(), count), sumOp<double>(), UPstream::msgType(), comm_);
    }
    if (passenger_ != nullptr)
    {
        *std::exchange(passenger_, nullptr) = totals[0];
        std::shift_left(totals.begin(), totals.end(), 1);
    }
    return totals;
}

void Tally::discard()
{
    std::fill_n(exactSums_.begin(), exact() ? used_ : 0, ExactSum());
    sums_ = {};
    used_ = 0;
}

} // namespace halocline::linear
