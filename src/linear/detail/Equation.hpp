#pragma once

#include <linear/detail/matrix/FaceMatrix.hpp>

namespace halocline::linear
{

/// A LinearSystem and its solution with the type erased: `stride` scalars make one value.
struct SystemView
{
    int stride;
    std::span<const scalar> diag;
    std::span<const scalar> upper;
    std::span<const scalar> lower;
    const scalar* source;
    std::span<const localIndex> extraRows;
    const scalar* extraDiag;
    std::span<const scalar> ghostFactors;
    scalar* x;
    std::uint64_t coefficientsId = 0;
};

/// One component during a solve. The iterations find a correction in single precision, from the
/// residual r and a matrix that are scaled by powers of two, and add it to x.
struct Unknown
{
    int index = 0;
    double* x = nullptr;
    float* r = nullptr;
    Component own;

    /// For sweeps, else null: their two vectors. Each new residual starts the correction at r / diag.
    float* correction = nullptr;
    float* spare = nullptr;

    /// Whether the correction has yet to be added to x.
    bool pending = false;

    /// What a unit of the correction is worth in x.
    double unit = 1;

    /// The sum of |b - Ax| and what the residual is measured against, both for the scaled matrix.
    double norm = 0;
    double normFactor = 1;

    /// About the norm that the rounding of x leaves.
    double noise = 0;

    /// The norm that ends the solve, and the one that the present round iterates to.
    double target = 0;
    double goal = 0;

    /// The norm at the end of a round by the method's own reckoning, and how far rounding may have put that
    /// off.
    double estimate = 0;
    double doubt = 0;
    int nIterations = 0;
};

using Unknowns = std::span<Unknown* const>;

/// One member of each unknown.
template<class T>
class MemberList
{
public:
    MemberList(Unknowns unknowns, T Unknown::* member) : size_(unknowns.size())
    {
        std::transform(unknowns.begin(), unknowns.end(), items_.begin(),
                       [=](Unknown* unknown) { return unknown->*member; });
    }

    operator std::span<const T>() const { return {items_.data(), size_}; }

private:
    std::array<T, 3> items_{};
    std::size_t size_;
};

/// The part of a solve that is done in double precision from the caller's own coefficients.
class Equation
{
public:
    Equation(FaceMatrix& matrix, Tally& tally) : matrix_(matrix), tally_(tally) {}

    /// Loads x and learns what kind of matrix this is. `asBefore` is this rank's vote for unchanged().
    /// Collective.
    void load(const SystemView& system, Unknowns unknowns, bool asBefore);

    /// Finds the first residuals and the row sums, and if asked fills the single-precision matrix. If not,
    /// the coefficients must be those of the last call. Collective.
    void begin(Unknowns unknowns, bool fillValues, bool mayComeAgain);

    /// Adds pending corrections to x, and finds r, norm and noise. Collective.
    void updateResiduals(Unknowns unknowns);

    /// Makes sure that r is well within the range of a float. Collective.
    void rescaleResiduals(Unknowns unknowns);

    /// Copies x, with any pending correction, to the caller; or back.
    void store(Unknowns unknowns) const;
    void restore(Unknown& unknown) const;

    /// The diagonal of one component's matrix, not scaled.
    double diagonal(const Unknown& unknown, localIndex row) const
    {
        const std::ptrdiff_t block = extraBlocks_[row / sliceRows] + unknown.index;
        return system_.diag[row] + extraValues_[block * sliceRows + row % sliceRows];
    }

    const SystemView& system() const { return system_; }

    /// What the matrix is multiplied by. It makes the diagonal positive and about 1.
    double scale() const { return scale_; }

    /// Whether the matrix is symmetric on all ranks, with no ghost transformed.
    bool symmetric() const { return symmetric_; }

    /// Whether every rank has the coefficients of the field's last solve.
    bool unchanged() const { return unchanged_; }

private:
    /// Returns whether it is the same for all components.
    bool spreadExtraDiag();

    /// Makes sure that gathered_ holds these rows' entries, and returns the position that it starts with.
    std::ptrdiff_t gatherCoefficients(RowRange rows, bool fillValues);

    template<int N, bool First>
    void findResiduals(Unknowns unknowns, bool fillValues);

    FaceMatrix& matrix_;
    Tally& tally_;
    SystemView system_{};
    double scale_ = 1;
    bool symmetric_ = true;
    bool unchanged_ = false;
    double nGlobalRows_ = 0;
    std::array<double, 3> means_{};

    /// The extra diagonal by slices: where each has its block of values, which is zeros for most.
    Array<localIndex> extraBlocks_;
    Array<double> extraValues_;
    std::array<std::vector<double>, 3> ghostFactors_;

    /// The entries of one block of rows, or all those of a small matrix that may come again.
    Array<double> gathered_;
    enum class Gathering : std::uint8_t
    {
        byBlock,
        whole,
        done
    } gathering_ = Gathering::byBlock;
};

} // namespace halocline::linear
