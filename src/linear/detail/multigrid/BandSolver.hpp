#pragma once

#include <linear/detail/matrix/Kernels.hpp>

namespace halocline::linear
{

/// The direct solver of the coarsest level, which lies on one rank. Rows are eliminated front by front
/// (Cuthill and McKee 1969), in an order that follows from their ids, so that the factors stay within a band.
/// An unknown whose pivot vanishes is set to zero, so a singular matrix is fine.
class BandSolver
{
public:
    explicit BandSolver(const Graph& graph);

    /// The multiplications in factorising a symmetric matrix.
    std::int64_t cost() const;

    void factorise(const Matrix& matrix, const float* rowSum, bool symmetric);

    /// Whether no row sum has moved by a twentieth since the factorisation.
    bool suits(const float* rowSum) const;

    void solve(const float* b, float* x);

private:
    void load(const Matrix& matrix, const float* rowSum);

    /// The rows in order of elimination, and the inverse of that list.
    std::vector<localIndex> rows_;
    std::vector<localIndex> places_;

    /// How far the band reaches beyond each pivot, and where those entries start. Zeros follow them.
    std::vector<localIndex> lengths_;
    std::vector<std::size_t> starts_{0};

    /// U by rows, and L by columns and times the pivots. A symmetric matrix has no lower_.
    std::vector<double> upper_;
    std::vector<double> lower_;
    std::vector<double> inversePivots_;
    std::vector<float> rowSums_;
    std::vector<double> work_;
};

} // namespace halocline::linear
