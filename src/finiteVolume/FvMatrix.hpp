#pragma once

#include <finiteVolume/Terms.hpp>
#include <finiteVolume/kernels.hpp>

namespace halocline
{
namespace detail
{
struct KeptCouplings;
}

/// What the terms of an equation add up for a block of internal faces. Index i stands for face `faces.begin +
/// i`.
template<class T>
struct FaceSums
{
    /// At most faceBlockSize.
    IndexRange faces;

    /// The neighbour's coefficient in the owner's row. It is taken from the neighbour's diagonal, so that
    /// what leaves one cell enters the other.
    alignas(64) scalar upper[faceBlockSize];

    /// The reverse, which is taken from the owner's diagonal.
    scalar lower[faceBlockSize];

    /// A flux whose net outflow is taken from the diagonal, as in a bounded scheme.
    scalar unbalanced[faceBlockSize];

    /// What passes explicitly from the owner to the neighbour.
    simd::Packed<T> outflow[faceBlockSize];
};

/// A term's share of the one pass over the internal faces.
template<class T>
struct FaceTerm
{
    /// What a term adds to FaceSums::upper and FaceSums::lower.
    enum class Couplings
    {
        none,      ///< Nothing
        symmetric, ///< The same to both
        general    ///< Anything, and to FaceSums::unbalanced too
    };

    /// What a term adds to FaceSums::outflow.
    enum class Outflow
    {
        none,       ///< Nothing
        partOfFlux, ///< Something that FvMatrix::flux() includes
        sourceOnly  ///< Something that it leaves out
    };

    std::function<void(FaceSums<T>&)> add; ///< The kernel
    Couplings couplings = Couplings::none; ///< What it adds
    Outflow outflow = Outflow::none;       ///< What it adds

    /// Equal only where symmetric couplings are, which then need not be assembled again; 0 if that is not
    /// known.
    std::uint64_t identity = 0;
};

/// A term's share of the one pass over the cells. Both arrays are by cell, and `source` is the right side.
template<class T>
using CellTerm = std::function<void(IndexRange cells, scalar* diag, T* source)>;

/// How a solve went; over several components, the worst.
struct SolveResult
{
    scalar initialResidual = 0; ///< As in the log
    scalar finalResidual = 0;   ///< As in the log
    int nIterations = 0;        ///< As in the log
    bool converged = true;      ///< Whether the tolerance was met
};

/// An equation for a field, integrated over each cell. T is scalar, vector, symmTensor or tensor. Everything
/// here is collective, but for the accessors and what an Adder calls.
template<class T>
class FvMatrix
{
public:
    /// What terms add into. Arrays over cells go on into the ghosts, whose entries mean nothing.
    struct Coefficients
    {
        /// By cell.
        Array<scalar> diag;

        /// For each internal face, the neighbour's coefficient in the owner's row. Empty until a term couples
        /// cells.
        Array<scalar> upper;

        /// The reverse; empty while the two are equal.
        Array<scalar> lower;

        /// The right side.
        Array<T> source;

        /// What passes through each boundary face. The slope is an addition to the diagonal, by
        /// component; the offset has already been taken from the source.
        Array<FaceRule<T>> boundary;

        /// The explicit part of the diffusive fluxes, if any.
        std::optional<FaceField<T>> fluxCorrection;

        /// Whether there is such a part, but Economies have left it out.
        bool lacksFluxCorrection = false;
    };

    /// Assembles all the terms, in one pass over the faces and one over the cells.
    FvMatrix(const Terms<T>& terms);

    /// @{
    /// Copying and moving, which are not collective.
    FvMatrix(const FvMatrix&) = default;
    FvMatrix(FvMatrix&&) noexcept = default;
    FvMatrix& operator=(const FvMatrix&) = default;
    FvMatrix& operator=(FvMatrix&&) noexcept = default;
    ~FvMatrix();
    /// @}

    /// The field that is solved for.
    VolField<T>& psi() const { return *psi_; }

    /// The name of the sum of its terms, and their dimensions before integration.
    const Quantity& quantity() const { return quantity_; }

    /// To change them by hand.
    Coefficients& coefficients();

    /// To read them.
    const Coefficients& coefficients() const { return coefficients_; }

    /// Adds terms to the left side, times `sign`.
    void add(const Terms<T>& terms, scalar sign = 1);

    /// Adds terms, a matrix, a field or a constant to the left side.
    template<class Added>
    FvMatrix& operator+=(Added&& added)
    {
        add(Terms<T>(*psi_, quantity_, [](FvMatrix&, scalar) {}) + std::forward<Added>(added));
        return *this;
    }

    /// Takes terms, a matrix, a field or a constant from the left side.
    template<class Added>
    FvMatrix& operator-=(Added&& added)
    {
        add(Terms<T>(*psi_, quantity_, [](FvMatrix&, scalar) {}) - std::forward<Added>(added));
        return *this;
    }

    /// Multiplies by a number, a constant or, cell by cell, a field.
    template<class Factor>
    FvMatrix& operator*=(const Factor& factor)
    {
        return *this = FvMatrix(factor * *this);
    }

    /// For an Adder: joins the pass over the internal faces.
    void addFaceTerm(FaceTerm<T> term) { faceTerms_.push_back(std::move(term)); }

    /// For an Adder: false once it is plain that no FaceTerm::identity will be read.
    bool mayReuseCouplings() const;

    /// For an Adder: joins the pass over the cells.
    void addCellTerm(CellTerm<T> term) { cellTerms_.push_back(std::move(term)); }

    /// For an Adder: lets `outflow.at(value of its cell)` leave through a boundary face.
    void addBoundaryOutflow(localIndex face, const FaceRule<T>& outflow)
    {
        const FvMesh& mesh = psi_->mesh();
        FaceRule<T>& total = coefficients_.boundary[face - mesh.nInternalFaces()];
        total.slope += outflow.slope;
        total.offset += outflow.offset;
        coefficients_.source[mesh.owner()[face]] -= outflow.offset;
    }

    /// For an Adder: adds to one cell's diagonal.
    void addToDiagonal(localIndex cell, scalar amount)
    {
        diagonalIsBlank_ = false;
        coefficients_.diag[cell] += amount;
    }

    /// For an Adder: adds to one cell's right side.
    void addToSource(localIndex cell, const T& amount) { coefficients_.source[cell] += amount; }

    /// Pins the level of the solution at an owned cell; does nothing for a cell of -1. Not collective.
    void setReference(localIndex cell, const T& value);

    /// Under-relaxes by the factor in fvSolution, if there is one (Patankar 1980).
    void relax();

    /// Under-relaxes by this factor.
    void relax(scalar factor);

    /// Holds the field at its present values in the cells where `fixed` is not 0. Its ghosts must be up to
    /// date.
    void fixValues(const CellField<scalar>& fixed);

    /// Solves with the field's entry in fvSolution; on the last outer corrector, with its `Final` entry.
    SolveResult solve();

    /// Solves with the `Final` entry or the plain one.
    SolveResult solve(bool final);

    /// Solves with this entry of fvSolution's `solvers`, which may be another field's.
    SolveResult solveAs(const std::string& entry) { return solveFor(coefficients_.source, entry); }

    /// The equation is `A * psi = H`, where A is the diagonal over the volume.
    CellField<scalar> A() const;

    /// All but the diagonal, on the right side and over the volume.
    CellField<T> H() const;

    /// `factors * H()` in one pass.
    CellField<T> H(const CellField<scalar>& factors) const;

    /// The part of H that a field of ones gives.
    CellField<scalar> H1() const;

    /// The face fluxes of the equation's terms, which balance as exactly as it was solved. See Economies.
    FaceField<T> flux() const;

    /// `total - flux()` in one pass, and in the memory of `total`.
    FaceField<T> fluxTakenFrom(FaceField<T> total) const;

    /// `solve(UEqn == -fvc::grad(p))` solves with an added right side and leaves the matrix as it is.
    struct WithSource
    {
        FvMatrix& matrix;    ///< The left side
        CellField<T> source; ///< The right side
    };

    /// A new matrix with that right side.
    FvMatrix(const WithSource& equation) : FvMatrix(equation.matrix - equation.source) {}

    /// Solves with the field's entry in fvSolution.
    friend SolveResult solve(WithSource&& equation)
    {
        return equation.matrix.solveWith(std::move(equation.source));
    }

private:
    void runPendingTerms();
    void runFaceTerms();
    bool takeKeptCouplings();
    Quantity ratePerValue(std::string name) const;
    CellField<T> scaledH(Quantity quantity, const scalar* factors) const;
    Quantity fluxQuantity() const;

    template<class Use>
    void forFluxes(T* results, const Use& use) const;

    SolveResult solveWith(CellField<T> addedSource);
    SolveResult solveFor(std::span<const T> source, const std::string& entry);
    const Array<scalar>& lower() const
    {
        return coefficients_.lower.empty() ? coefficients_.upper : coefficients_.lower;
    }

    VolField<T>* psi_;
    Quantity quantity_;
    Coefficients coefficients_;
    std::vector<FaceTerm<T>> faceTerms_;
    std::vector<CellTerm<T>> cellTerms_;
    bool diagonalIsBlank_ = true;

    /// For relax() and H1(), where assembly has found it on its way, [1] is the sum of the magnitudes of a
    /// row's couplings. [0] is its work space.
    using RowSums = std::array<scalar, 2>;
    Array<RowSums> rowSums_;
    bool hasPositiveCoupling_ = false;

    /// While `upper` is as terms of this identity made it, the field's next matrix may have it.
    std::uint64_t identity_ = 0;
    std::shared_ptr<detail::KeptCouplings> kept_;
};

/// Collective. Assembles and solves.
template<class T>
SolveResult solve(const Terms<T>& terms)
{
    return FvMatrix<T>(terms).solve();
}

/// Collective. Solves.
template<class T>
SolveResult solve(FvMatrix<T>& matrix)
{
    return matrix.solve();
}

/// Collective. Solves.
template<class T>
SolveResult solve(FvMatrix<T>&& matrix)
{
    return matrix.solve();
}

using fvScalarMatrix = FvMatrix<scalar>;         ///< OpenFOAM's name
using fvVectorMatrix = FvMatrix<vector>;         ///< OpenFOAM's name
using fvSymmTensorMatrix = FvMatrix<symmTensor>; ///< OpenFOAM's name
using fvTensorMatrix = FvMatrix<tensor>;         ///< OpenFOAM's name

} // namespace halocline
