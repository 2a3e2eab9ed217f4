#include <finiteVolume/fvm.hpp>

#include <fields/algebra.hpp>
#include <finiteVolume/detail/FvSchemes.hpp>
#include <finiteVolume/detail/faceLoops.hpp>

namespace halocline::fvm
{
namespace
{

/// Adds the term that passes `outflow(face, rule of the face's value)` through each boundary face.
template<class T, class Outflow>
void addBoundary(FvMatrix<T>& matrix, Outflow outflow)
{
    const FvMesh& mesh = matrix.psi().mesh();
    auto& c = matrix.coefficients();
    for (const auto& condition : matrix.psi().conditions())
    {
        const Patch& patch = condition->patch();
        for (localIndex face = patch.start; face < patch.end(); ++face)
        {
            const FaceRule<T> rule = outflow(face, condition->rule(face - patch.start));
            FaceRule<T>& total = c.boundary[face - mesh.nInternalFaces()];
            total.slope += rule.slope;
            total.offset += rule.offset;
            c.source[mesh.owner()[face]] -= rule.offset;
        }
    }
}

template<class T>
void addExplicitOutflow(FvMatrix<T>& matrix, const FaceField<T>& outflow)
{
    Array<T>& source = matrix.coefficients().source;
    detail::forFaces(outflow.mesh(), outflow.mesh().nInternalFaces(),
                     [&](localIndex face, localIndex owner, localIndex neighbour)
                     {
                         source[owner] -= outflow[face];
                         source[neighbour] += outflow[face];
                     });
}

template<class T>
void addDdt(FvMatrix<T>& matrix, scalar sign)
{
    const VolField<T>& psi = matrix.psi();
    const FvMesh& mesh = psi.mesh();
    const auto scheme = detail::schemesOf(mesh).scheme<DdtScheme>("ddtSchemes", "ddt(" + psi.name() + ')');
    if (scheme->nOldTimes() == 0)
    {
        return;
    }
    const CellField<T>& old = psi.oldTime();
    const CellField<T>* oldOld = scheme->nOldTimes() > 1 ? psi.oldOldTime() : nullptr;
    const DdtScheme::Coefficients rates = scheme->coefficients(mesh.time(), oldOld != nullptr);
    auto& c = matrix.coefficients();
    const auto volumes = mesh.V();
    for (std::size_t cell = 0; cell < volumes.size(); ++cell)
    {
        const scalar volume = sign * volumes[cell];
        c.diag[cell] += rates.present * volume;
        c.source[cell] += rates.old * volume * old[cell];
        if (oldOld)
        {
            c.source[cell] -= rates.oldOld * volume * (*oldOld)[cell];
        }
    }
}

template<class T>
void addDiv(FvMatrix<T>& matrix, scalar sign, const FaceField<scalar>& flux)
{
    const VolField<T>& psi = matrix.psi();
    const FvMesh& mesh = psi.mesh();
    const auto convection =
        detail::schemesOf(mesh).convection<T>("div(" + flux.name() + ',' + psi.name() + ')');
    const auto weights = convection.scheme->weights(flux, psi);
    auto& c = matrix.coefficients();
    c.upper.resize(mesh.nInternalFaces(), 0);
    if (c.lower.empty())
    {
        c.lower = c.upper;
    }
    const scalar bounding = convection.bounded ? 1 : 0;
    detail::forFaces(mesh, mesh.nInternalFaces(),
                     [&](localIndex face, localIndex owner, localIndex neighbour)
                     {
                         const scalar out = sign * flux[face];
                         const scalar fromOwner = weights[face] * out;
                         const scalar fromNeighbour = out - fromOwner;
                         c.upper[face] += fromNeighbour;
                         c.lower[face] -= fromOwner;
                         c.diag[owner] += fromOwner - bounding * out;
                         c.diag[neighbour] -= fromNeighbour - bounding * out;
                     });
    addBoundary(matrix,
                [&](localIndex face, const FaceRule<T>& value) -> FaceRule<T>
                {
                    const scalar out = sign * flux[face];
                    c.diag[mesh.owner()[face]] -= bounding * out;
                    return {out * value.slope, out * value.offset};
                });
    if (auto correction = convection.scheme->correction(flux, psi))
    {
        for (localIndex face = 0; face < mesh.nInternalFaces(); ++face)
        {
            (*correction)[face] *= sign * flux[face];
        }
        addExplicitOutflow(matrix, *correction);
    }
}

/// `diffusivity(face, owner, neighbour)` gives the value on a face.
template<class T, class Diffusivity>
void addLaplacian(FvMatrix<T>& matrix, scalar sign, const std::string& name, Diffusivity diffusivity)
{
    const VolField<T>& psi = matrix.psi();
    const FvMesh& mesh = psi.mesh();
    const detail::FvSchemes& schemes = detail::schemesOf(mesh);
    const auto scheme = schemes.rest<SnGradScheme<T>>(detail::FvSchemes::afterGaussLinear(
        schemes.entry("laplacianSchemes", "laplacian(" + name + ',' + psi.name() + ')')));
    const auto conductances = scheme->conductances();
    auto correction = scheme->correction(psi);

    auto& c = matrix.coefficients();
    const bool first = c.upper.empty();
    const bool symmetric = c.lower.empty();
    c.upper.resize(mesh.nInternalFaces());
    detail::forFaces(mesh, mesh.nInternalFaces(),
                     [&](localIndex face, localIndex owner, localIndex neighbour)
                     {
                         const scalar onFace = sign * diffusivity(face, owner, neighbour);
                         const scalar coefficient = onFace * conductances[face];
                         c.upper[face] = first ? coefficient : c.upper[face] + coefficient;
                         if (!symmetric)
                         {
                             c.lower[face] += coefficient;
                         }
                         c.diag[owner] -= coefficient;
                         c.diag[neighbour] -= coefficient;
                         if (correction)
                         {
                             (*correction)[face] *= onFace;
                         }
                     });
    addBoundary(matrix,
                [&](localIndex face, const FaceRule<T>& value) -> FaceRule<T>
                {
                    const scalar coefficient =
                        sign * diffusivity(face, mesh.owner()[face], mesh.slot(face)) * conductances[face];
                    return {coefficient * (value.slope - filledWith<T>(1)), coefficient * value.offset};
                });
    if (correction)
    {
        addExplicitOutflow(matrix, *correction);
        c.fluxCorrection =
            c.fluxCorrection ? std::move(*correction) + *c.fluxCorrection : std::move(*correction);
    }
}

template<class T>
void addProportional(FvMatrix<T>& matrix, scalar sign, const CellField<scalar>& rate, bool explicitIfNegative)
{
    auto& c = matrix.coefficients();
    const auto volumes = rate.mesh().V();
    for (std::size_t cell = 0; cell < volumes.size(); ++cell)
    {
        const scalar amount = sign * volumes[cell] * rate[cell];
        if (explicitIfNegative && rate[cell] < 0)
        {
            c.source[cell] -= amount * matrix.psi()[cell];
        }
        else
        {
            c.diag[cell] += amount;
        }
    }
}

} // namespace

template<class T>
Terms<T> ddt(VolField<T>& psi)
{
    return {psi, addDdt<T>};
}

template<class T>
Terms<T> div(const FaceField<scalar>& flux, VolField<T>& psi)
{
    return {psi, [&flux](FvMatrix<T>& matrix, scalar sign) { addDiv(matrix, sign, flux); }};
}

template<class T>
Terms<T> laplacian(const NamedScalar& diffusivity, VolField<T>& psi)
{
    return {psi, [diffusivity](FvMatrix<T>& matrix, scalar sign)
            {
                addLaplacian(matrix, sign, diffusivity.name,
                             [value = diffusivity.value](localIndex, localIndex, localIndex)
                             { return value; });
            }};
}

template<class T>
Terms<T> laplacian(const CellField<scalar>& diffusivity, VolField<T>& psi)
{
    return {psi, [&diffusivity](FvMatrix<T>& matrix, scalar sign)
            {
                const auto weights = diffusivity.mesh().weights();
                addLaplacian(
                    matrix, sign, diffusivity.name(),
                    [&](localIndex face, localIndex owner, localIndex neighbour)
                    { return detail::lerp(weights[face], diffusivity[owner], diffusivity[neighbour]); });
            }};
}

template<class T>
Terms<T> Sp(const CellField<scalar>& rate, VolField<T>& psi)
{
    return {psi, [&rate](FvMatrix<T>& matrix, scalar sign) { addProportional(matrix, sign, rate, false); }};
}

template<class T>
Terms<T> SuSp(const CellField<scalar>& rate, VolField<T>& psi)
{
    return {psi, [&rate](FvMatrix<T>& matrix, scalar sign) { addProportional(matrix, sign, rate, true); }};
}

template Terms<scalar> ddt(VolField<scalar>&);
template Terms<vector> ddt(VolField<vector>&);
template Terms<scalar> div(const FaceField<scalar>&, VolField<scalar>&);
template Terms<vector> div(const FaceField<scalar>&, VolField<vector>&);
template Terms<scalar> laplacian(const NamedScalar&, VolField<scalar>&);
template Terms<vector> laplacian(const NamedScalar&, VolField<vector>&);
template Terms<scalar> laplacian(const CellField<scalar>&, VolField<scalar>&);
template Terms<vector> laplacian(const CellField<scalar>&, VolField<vector>&);
template Terms<scalar> Sp(const CellField<scalar>&, VolField<scalar>&);
template Terms<vector> Sp(const CellField<scalar>&, VolField<vector>&);
template Terms<scalar> SuSp(const CellField<scalar>&, VolField<scalar>&);
template Terms<vector> SuSp(const CellField<scalar>&, VolField<vector>&);

} // namespace halocline::fvm
