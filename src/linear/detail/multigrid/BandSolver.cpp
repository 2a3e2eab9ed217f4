#include <linear/detail/multigrid/BandSolver.hpp>

#include <cmath>
#include <numeric>

namespace halocline::linear
{
namespace
{

/// A fixed width, so that sums have the same bits with any registers.
using Four = simd::Lanes<double, 4>;

/// to -= factor from, and so on to the end of the last pack.
void subtract(double factor, const double* from, localIndex count, double* to)
{
    for (localIndex i = 0; i < count; i += Four::width)
    {
        Four::store(to + i, Four::load(to + i) - factor * Four::load(from + i));
    }
}

/// Adds up `packAt(i)` over the packs that cover `count` values.
template<class PackAt>
double sumOfPacks(localIndex count, PackAt packAt)
{
    Four::Pack sum = {};
    for (localIndex i = 0; i < count; i += Four::width)
    {
        sum += packAt(i);
    }
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

std::span<const localIndex> neighboursOf(const Graph& graph, localIndex row)
{
    return {graph.column.data() + graph.start[row], graph.column.data() + graph.start[row + 1]};
}

/// The rows breadth first. Each connected part starts at the first of its rows among the seeds.
std::vector<localIndex> frontsFrom(const Graph& graph, std::span<const localIndex> seeds)
{
    std::vector<localIndex> order;
    std::vector<bool> listed(graph.nRows, false);
    const auto list = [&](localIndex row)
    {
        if (!listed[row])
        {
            listed[row] = true;
            order.push_back(row);
        }
    };
    std::size_t next = 0;
    for (const localIndex seed : seeds)
    {
        for (list(seed); next < order.size(); ++next)
        {
            const auto known = std::ssize(order);
            std::ranges::for_each(neighboursOf(graph, order[next]), list);
            std::ranges::sort(order.begin() + known, order.end(), {},
                              [&](localIndex row) { return graph.id[row]; });
        }
    }
    return order;
}

} // namespace

BandSolver::BandSolver(const Graph& graph)
    : rows_(graph.nRows), places_(graph.nRows), lengths_(graph.nRows, 0), inversePivots_(graph.nRows)
{
    std::iota(rows_.begin(), rows_.end(), 0);
    std::ranges::sort(rows_, {}, [&](localIndex row) { return graph.id[row]; });

    // The row that a first search reaches last lies at an end of the mesh, from where fronts are narrow.
    rows_ = frontsFrom(graph, rows_);
    std::ranges::reverse(rows_);
    rows_ = frontsFrom(graph, rows_);
    for (localIndex place = 0; place < graph.nRows; ++place)
    {
        places_[rows_[place]] = place;
    }
    for (localIndex row = 0; row < graph.nRows; ++row)
    {
        for (const localIndex column : neighboursOf(graph, row))
        {
            const auto [first, last] = std::minmax(places_[row], places_[column]);
            lengths_[first] = std::max(lengths_[first], last - first);
        }
    }

    // Elimination fills a row as far as the one before it reaches.
    localIndex reach = 0;
    for (localIndex& length : lengths_)
    {
        length = reach = std::max(length, reach - 1);
        starts_.push_back(starts_.back() + length + Four::width - 1);
    }
}

std::int64_t BandSolver::cost() const
{
    return std::inner_product(lengths_.begin(), lengths_.end(), lengths_.begin(), std::int64_t{0}) / 2;
}

void BandSolver::load(const Matrix& matrix, const float* rowSum)
{
    rowSums_.assign(rowSum, rowSum + rows_.size());
    work_.assign(rows_.size() + Four::width, 0);
    for (localIndex i = 0; i < std::ssize(rows_); ++i)
    {
        work_[i] = rowSum[rows_[i]];
        inversePivots_[i] = work_[i];
        matrix.pattern->view().forRow(rows_[i],
                                      [&](localIndex position, localIndex column)
                                      {
                                          const float value = matrix.values[position];
                                          const localIndex j = value != 0 ? places_[column] : i;
                                          inversePivots_[i] -= value;
                                          if (j > i)
                                          {
                                              upper_[starts_[i] + (j - i - 1)] = value;
                                          }
                                          else if (j < i && !lower_.empty())
                                          {
                                              lower_[starts_[j] + (i - j - 1)] = value;
                                          }
                                      });
    }
}

// Pivots come from the row sums, so that a singular matrix gives an exact zero however its entries differ in
// size (Grassmann, Taksar and Heyman 1985).
void BandSolver::factorise(const Matrix& matrix, const float* rowSum, bool symmetric)
{
    upper_.assign(starts_.back(), 0);
    lower_.assign(symmetric ? 0 : starts_.back(), 0);
    load(matrix, rowSum);
    simd::dispatch(
        [&, sums = work_.data()](auto /*registers*/)
        {
            constexpr double vanishing = 1e-11;
            for (std::size_t k = 0; k < rows_.size(); ++k)
            {
                const localIndex length = lengths_[k];
                const double* row = &upper_[starts_[k]];
                const double* column = symmetric ? row : &lower_[starts_[k]];
                const double pivot =
                    sums[k] - sumOfPacks(length, [=](localIndex i) { return Four::load(row + i); });
                const double inverse =
                    std::abs(pivot) > vanishing * std::abs(inversePivots_[k]) ? 1 / pivot : 0;
                inversePivots_[k] = inverse;
                subtract(inverse * sums[k], column, length, sums + k + 1);
                for (localIndex i = 1; i < length; ++i)
                {
                    subtract(inverse * column[i - 1], row + i, length - i, &upper_[starts_[k + i]]);
                    if (!symmetric)
                    {
                        subtract(inverse * row[i - 1], column + i, length - i, &lower_[starts_[k + i]]);
                    }
                }
            }
        });
}

bool BandSolver::suits(const float* rowSum) const
{
    return std::equal(rowSum, rowSum + rowSums_.size(), rowSums_.begin(), isCloseTo);
}

void BandSolver::solve(const float* b, float* x)
{
    std::fill(std::ranges::transform(rows_, work_.begin(), [=](localIndex row) { return b[row]; }).out,
              work_.end(), 0);
    simd::dispatch(
        [&, y = work_.data(), lower = (lower_.empty() ? upper_ : lower_).data()](auto /*registers*/)
        {
            for (std::size_t k = 0; k < rows_.size(); ++k)
            {
                subtract(y[k] * inversePivots_[k], lower + starts_[k], lengths_[k], y + k + 1);
            }
            for (std::size_t k = rows_.size(); k-- > 0;)
            {
                const auto terms = [row = &upper_[starts_[k]], known = y + k + 1](localIndex i)
                { return Four::load(row + i) * Four::load(known + i); };
                y[k] = (y[k] - sumOfPacks(lengths_[k], terms)) * inversePivots_[k];
                x[rows_[k]] = static_cast<float>(y[k]);
            }
        });
}

} // namespace halocline::linear
