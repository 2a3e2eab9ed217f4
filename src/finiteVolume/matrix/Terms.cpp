#include <finiteVolume/FvMatrix.hpp>

#include <fields/algebra.hpp>
#include <fields/checks.hpp>

namespace halocline
{
namespace
{

/// Adds a matrix to another, each row times its cell's factor.
template<class T, class Factors>
void addScaledRows(FvMatrix<T>& matrix, const FvMatrix<T>& added, Factors factor)
{
    const FvMesh& mesh = matrix.psi().mesh();
    const auto& from = added.coefficients();
    auto& to = matrix.coefficients();
    for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
    {
        to.diag[cell] += factor(cell) * from.diag[cell];
        to.source[cell] += factor(cell) * from.source[cell];
    }
    to.upper.resize(mesh.nInternalFaces(), 0);
    if (to.lower.empty() && !(Factors::uniform && from.lower.empty()))
    {
        to.lower = to.upper;
    }
    const auto& below = from.lower.empty() ? from.upper : from.lower;
    for (localIndex face = 0; face < mesh.nInternalFaces(); ++face)
    {
        to.upper[face] += factor(mesh.owner()[face]) * from.upper[face];
        if (!to.lower.empty())
        {
            to.lower[face] += factor(mesh.neighbour()[face]) * below[face];
        }
    }
    for (std::size_t i = 0; i < to.boundary.size(); ++i)
    {
        const scalar ofCell = factor(mesh.owner()[mesh.nInternalFaces() + i]);
        to.boundary[i].slope += ofCell * from.boundary[i].slope;
        to.boundary[i].offset += ofCell * from.boundary[i].offset;
    }
    to.lacksFluxCorrection |= from.lacksFluxCorrection;
    if (from.fluxCorrection)
    {
        FaceField<T>& correction =
            to.fluxCorrection ? *to.fluxCorrection : to.fluxCorrection.emplace(mesh, "", zero<T>());
        for (localIndex face = 0; face < mesh.nFaces(); ++face)
        {
            correction[face] += factor(mesh.owner()[face]) * (*from.fluxCorrection)[face];
        }
    }
}

struct OneRowFactor
{
    static constexpr bool uniform = true;
    scalar value;

    scalar operator()(localIndex /*cell*/) const { return value; }
};

struct RowFactors
{
    static constexpr bool uniform = false;
    scalar sign;
    const scalar* values;

    scalar operator()(localIndex cell) const { return sign * values[cell]; }
};

/// `values[cell]` is the term's value.
template<class T, class Values>
CellTerm<T> explicitTerm(const FvMesh& mesh, scalar sign, const Values& values,
                         std::shared_ptr<const void> owner = {})
{
    return [&mesh, sign, values, owner = std::move(owner)](IndexRange cells, scalar* /*diag*/, T* source)
    {
        forEach(cells, [=, volumes = mesh.V().data()](std::ptrdiff_t cell)
                { source[cell] -= sign * volumes[cell] * values[cell]; });
    };
}

} // namespace

template<class T>
Terms<T>::Terms(const FvMatrix<T>& matrix)
    : Terms(matrix.psi(), matrix.quantity(),
            [copy = std::make_shared<const FvMatrix<T>>(matrix)](FvMatrix<T>& sum, scalar sign)
            { addScaledRows(sum, *copy, OneRowFactor{sign}); })
{
}

template<class T>
void Terms<T>::addTo(FvMatrix<T>& matrix, scalar sign) const
{
    if (&matrix.psi() != psi_)
    {
        throw Error("a term for {} cannot join the equation for {}", psi_->name(), matrix.psi().name());
    }
    for (const auto& [itsSign, adder] : terms_)
    {
        adder(matrix, sign * itsSign);
    }
}

template<class T>
void Terms<T>::join(const Quantity& other, scalar sign)
{
    const std::string_view symbol = sign < 0 ? "-" : "+";
    quantity_ =
        matchOf(fmt::format("{} {} {}", quantity_.name, symbol, other.name), symbol, quantity_, other);
}

template<class T>
Terms<T>& Terms<T>::append(Terms other, scalar sign)
{
    if (other.psi_ != psi_)
    {
        throw Error("one equation has implicit terms for both {} and {}", psi_->name(), other.psi_->name());
    }
    join(other.quantity_, sign);
    for (auto& [itsSign, adder] : other.terms_)
    {
        terms_.emplace_back(sign * itsSign, std::move(adder));
    }
    return *this;
}

template<class T>
Terms<T>& Terms<T>::append(const CellField<T>& field, scalar sign)
{
    psi_->requireMeshOf(field);
    checkValues(field, "an equation");
    join(field.quantity(), sign);
    terms_.emplace_back(
        sign, [field = field.share()](FvMatrix<T>& matrix, scalar factor)
        { matrix.addCellTerm(explicitTerm<T>(field->mesh(), factor, field->data(), field)); });
    return *this;
}

template<class T>
Terms<T>& Terms<T>::append(const Dimensioned<T>& constant, scalar sign)
{
    join(constant.quantity(), sign);
    terms_.emplace_back(sign, [values = detail::entriesOf(constant)](FvMatrix<T>& matrix, scalar factor)
                        { matrix.addCellTerm(explicitTerm<T>(matrix.psi().mesh(), factor, values)); });
    return *this;
}

template<class T>
Terms<T>& Terms<T>::scale(scalar factor)
{
    for (auto& term : terms_)
    {
        term.first *= factor;
    }
    return *this;
}

template<class T>
Terms<T>& Terms<T>::scale(const dimensionedScalar& factor)
{
    quantity_ =
        productOf(fmt::format("{}*({})", factor.name(), quantity_.name), factor.quantity(), quantity_);
    return scale(factor.value());
}

template<class T>
Terms<T>& Terms<T>::scale(const CellField<scalar>& factors)
{
    psi_->requireMeshOf(factors);
    return *this =
               Terms(*psi_,
                     productOf(fmt::format("{}*({})", factors.name(), quantity_.name), factors.quantity(),
                               quantity_),
                     [unscaled = *this, factors = factors.share()](FvMatrix<T>& matrix, scalar sign)
                     { addScaledRows(matrix, FvMatrix<T>(unscaled), RowFactors{sign, factors->data()}); });
}

#define HALOCLINE_INSTANTIATE(T) template class Terms<T>;
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline
