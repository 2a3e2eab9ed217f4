#pragma once

#include <fields/VolField.hpp>

#include <functional>

namespace halocline
{

template<class T>
class FvMatrix;

/// A sum of terms that have yet to be added into a matrix. It refers to its operands, temporaries
/// too, so it must become an FvMatrix in the statement that made it; hence it is taken by rvalue only.
template<class T>
class [[nodiscard]] Terms
{
public:
    /// Adds one term, times `sign`, to the left side of the equation.
    using Adder = std::function<void(FvMatrix<T>& matrix, scalar sign)>;

    Terms(VolField<T>& psi, Adder adder) : psi_(&psi), terms_{{1, std::move(adder)}} {}

    friend Terms operator+(Terms&& a, Terms&& b) { return std::move(a.append(std::move(b), 1)); }
    friend Terms operator-(Terms&& a, Terms&& b) { return std::move(a.append(std::move(b), -1)); }
    friend Terms operator==(Terms&& a, Terms&& b) { return std::move(a.append(std::move(b), -1)); }
    friend Terms operator+(Terms&& a, const CellField<T>& b) { return std::move(a.append(b, 1)); }
    friend Terms operator-(Terms&& a, const CellField<T>& b) { return std::move(a.append(b, -1)); }
    friend Terms operator==(Terms&& a, const CellField<T>& b) { return std::move(a.append(b, -1)); }
    friend Terms operator+(const CellField<T>& a, Terms&& b) { return std::move(b.append(a, 1)); }
    friend Terms operator-(const CellField<T>& a, Terms&& b) { return std::move(b.negate().append(a, 1)); }
    friend Terms operator-(Terms&& a) { return std::move(a.negate()); }

private:
    friend FvMatrix<T>;

    Terms& append(Terms&& other, scalar sign);
    Terms& append(const CellField<T>& field, scalar sign);
    Terms& negate();

    VolField<T>* psi_;
    std::vector<std::pair<scalar, Adder>> terms_;
};

/// An equation for a field, integrated over each cell. Everything here is collective.
template<class T>
class FvMatrix
{
public:
    /// What terms add into. Arrays over cells go on into the ghosts, whose entries mean nothing.
    struct Coefficients
    {
        Array<scalar> diag;

        /// For each internal face, the neighbour's coefficient in the owner's row, and the reverse.
        /// Both are empty until a term couples cells, and `lower` stays so while the two are equal.
        Array<scalar> upper;
        Array<scalar> lower;

        /// The right side.
        Array<T> source;

        /// What passes through each boundary face. The slope is an addition to the diagonal, by
        /// component; the offset has already been taken from the source.
        Array<FaceRule<T>> boundary;

        /// The explicit part of the diffusive fluxes, if any.
        std::optional<FaceField<T>> fluxCorrection;
    };

    FvMatrix(Terms<T>&& terms);

    VolField<T>& psi() const { return *psi_; }
    Coefficients& coefficients() { return coefficients_; }
    void add(Terms<T>&& terms, scalar sign = 1);

    /// Under-relaxes by the factor in fvSolution, if there is one (Patankar 1980).
    void relax();

    /// Holds the field at its present values in the cells where `fixed` is not 0.
    void fixValues(const CellField<scalar>& fixed);

    /// Solves with the field's entry in fvSolution; on the last outer corrector, with its `Final` entry.
    void solve();
    void solve(bool final);

    /// The equation is `A * psi = H`, where A is the diagonal over the volume.
    CellField<scalar> A() const;
    CellField<T> H() const;

    /// The part of H that a field of ones gives.
    CellField<scalar> H1() const;

    /// The face fluxes of the equation's terms, which balance as exactly as it was solved.
    FaceField<T> flux() const;

    /// `solve(UEqn == -fvc::grad(p))` solves with an added right side and leaves the matrix as it is.
    struct WithSource
    {
        FvMatrix& matrix;
        CellField<T> source;
    };

    friend WithSource operator==(FvMatrix& matrix, CellField<T> source)
    {
        return {matrix, std::move(source)};
    }
    friend void solve(WithSource&& equation) { equation.matrix.solveWith(std::move(equation.source)); }

private:
    void solveWith(CellField<T> addedSource);
    void solveFor(std::span<const T> source, bool final);
    const Array<scalar>& lower() const;

    VolField<T>* psi_;
    Coefficients coefficients_;
};

template<class T>
void solve(Terms<T>&& terms)
{
    FvMatrix<T>(std::move(terms)).solve();
}

using fvScalarMatrix = FvMatrix<scalar>;
using fvVectorMatrix = FvMatrix<vector>;

} // namespace halocline
