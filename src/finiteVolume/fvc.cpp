#include <finiteVolume/fvc.hpp>

#include <finiteVolume/detail/FvSchemes.hpp>
#include <finiteVolume/detail/faceLoops.hpp>
#include <finiteVolume/detail/solvedInverse.hpp>

namespace halocline::fvc
{
namespace
{

using detail::lerp;
using detail::schemesOf;

template<class T>
CellField<T> extrapolated(CellField<T> field)
{
    extrapolate(field);
    return field;
}

template<class Result, class T>
CellField<Result> gaussDivergence(const CellField<T>& field, const std::string& term)
{
    const FvMesh& mesh = field.mesh();
    const std::string name = term.empty() ? "div(" + field.name() + ')' : term;
    detail::FvSchemes::afterGaussLinear(schemesOf(mesh).entry("divSchemes", name)).expectEnd();
    return extrapolated(detail::netOutflow<Result>(
        mesh, name, [&](localIndex face, localIndex owner, localIndex neighbour)
        { return along(mesh.Sf()[face], lerp(mesh.weights()[face], field[owner], field[neighbour])); }));
}

/// Adds `amount(face, owner, neighbour)` to the cells on both sides of each face.
template<class T, class Amount>
CellField<T> sumOverFaces(const FvMesh& mesh, Amount amount)
{
    CellField<T> sums(mesh, {}, zero<T>());
    detail::forFaces(mesh, mesh.nFaces(),
                     [&](localIndex face, localIndex owner, localIndex neighbour)
                     {
                         const T value = amount(face, owner, neighbour);
                         sums[owner] += value;
                         sums[neighbour] += value;
                     });
    return sums;
}

} // namespace

template<class T>
FaceField<T> interpolate(const CellField<T>& field)
{
    const std::string name = "interpolate(" + field.name() + ')';
    schemesOf(field.mesh()).requireLinearInterpolation(name);
    const auto weights = field.mesh().weights();
    return detail::onFaces<T>(field.mesh(), name, [&](localIndex face, localIndex owner, localIndex neighbour)
                              { return lerp(weights[face], field[owner], field[neighbour]); });
}

FaceField<scalar> flux(const CellField<vector>& velocity)
{
    const std::string name = "flux(" + velocity.name() + ')';
    schemesOf(velocity.mesh()).requireLinearInterpolation(name);
    const auto areas = velocity.mesh().Sf();
    const auto weights = velocity.mesh().weights();
    return detail::onFaces<scalar>(
        velocity.mesh(), name, [&](localIndex face, localIndex owner, localIndex neighbour)
        { return areas[face].dot(lerp(weights[face], velocity[owner], velocity[neighbour])); });
}

template<class T>
CellField<Gradient<T>> grad(const CellField<T>& field, const std::string& term)
{
    const FvMesh& mesh = field.mesh();
    const std::string name = "grad(" + field.name() + ')';
    auto gradient = extrapolated(schemesOf(mesh)
                                     .scheme<GradScheme<T>>("gradSchemes", term.empty() ? name : term)
                                     ->cellGradient(field));
    gradient.rename(name);

    // On the boundary, the part along the normal is the condition's.
    for (localIndex face = mesh.nInternalFaces(); face < mesh.nFaces(); ++face)
    {
        const localIndex slot = mesh.slot(face);
        const vector normal = mesh.normal(face);
        const T wanted = mesh.deltaCoeff(face) * (field[slot] - field[mesh.owner()[face]]);
        gradient[slot] += outer(normal, T(wanted - along(normal, gradient[slot])));
    }
    return gradient;
}

template<class T>
FaceField<T> snGrad(const CellField<T>& field)
{
    const std::string name = "snGrad(" + field.name() + ')';
    const auto scheme = schemesOf(field.mesh()).template scheme<SnGradScheme<T>>("snGradSchemes", name);
    const auto conductances = scheme->conductances();
    const auto correction = scheme->correction(field);
    return detail::onFaces<T>(field.mesh(), name,
                              [&](localIndex face, localIndex owner, localIndex neighbour) -> T
                              {
                                  return (conductances[face] * (field[neighbour] - field[owner]) +
                                          (correction ? (*correction)[face] : zero<T>())) /
                                         field.mesh().magSf(face);
                              });
}

template<class T>
CellField<T> div(const FaceField<T>& flux)
{
    return extrapolated(detail::netOutflow<T>(flux.mesh(), "div(" + flux.name() + ')',
                                              [&](localIndex face, localIndex, localIndex)
                                              { return flux[face]; }));
}

CellField<scalar> div(const CellField<vector>& field, const std::string& term)
{
    return gaussDivergence<scalar>(field, term);
}

CellField<vector> div(const CellField<tensor>& field, const std::string& term)
{
    return gaussDivergence<vector>(field, term);
}

template<class T>
CellField<T> div(const FaceField<scalar>& flux, const CellField<T>& field)
{
    const FvMesh& mesh = field.mesh();
    const std::string name = "div(" + flux.name() + ',' + field.name() + ')';
    const auto convection = schemesOf(mesh).convection<T>(name);
    const auto weights = convection.scheme->weights(flux, field);
    const auto correction = convection.scheme->correction(flux, field);
    auto result = extrapolated(
        detail::netOutflow<T>(mesh, name,
                              [&](localIndex face, localIndex owner, localIndex neighbour) -> T
                              {
                                  const scalar weight = face < mesh.nInternalFaces() ? weights[face] : 0;
                                  return flux[face] * (lerp(weight, field[owner], field[neighbour]) +
                                                       (correction ? (*correction)[face] : zero<T>()));
                              }));
    if (convection.bounded)
    {
        result = std::move(result) - div(flux) * field;
        result.rename(name);
    }
    return result;
}

CellField<scalar> average(const CellField<scalar>& field)
{
    const FvMesh& mesh = field.mesh();
    const auto sums = sumOverFaces<vector2D>(
        mesh,
        [&](localIndex face, localIndex owner, localIndex neighbour) -> vector2D
        {
            return mesh.magSf(face) * vector2D(lerp(mesh.weights()[face], field[owner], field[neighbour]), 1);
        });
    return extrapolated(pointwise(
        "average(" + field.name() + ')', [](const vector2D& sum) { return sum[0] / sum[1]; }, sums));
}

CellField<vector> reconstruct(const FaceField<scalar>& flux)
{
    const FvMesh& mesh = flux.mesh();
    auto moments = sumOverFaces<tensor>(mesh, [&](localIndex face, localIndex, localIndex)
                                        { return outer(mesh.normal(face), mesh.Sf()[face]); });
    auto result = sumOverFaces<vector>(mesh, [&](localIndex face, localIndex, localIndex)
                                       { return outer(mesh.normal(face), flux[face]); });
    for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
    {
        result[cell] = detail::solvedInverse(mesh, moments[cell]) * result[cell];
    }
    result.rename("reconstruct(" + flux.name() + ')');
    return extrapolated(std::move(result));
}

FaceField<scalar> ddtCorr(const volVectorField& U, const surfaceScalarField& phi)
{
    const FvMesh& mesh = U.mesh();
    const std::string name = "ddtCorr(" + U.name() + ',' + phi.name() + ')';
    const auto scheme = schemesOf(mesh).scheme<DdtScheme>("ddtSchemes", "ddt(" + U.name() + ')');
    if (scheme->nOldTimes() == 0)
    {
        return {mesh, name, 0};
    }
    const auto* oldOldU = scheme->nOldTimes() > 1 ? U.oldOldTime() : nullptr;
    const auto* oldOldPhi = scheme->nOldTimes() > 1 ? phi.oldOldTime() : nullptr;
    const bool threeLevels = oldOldU != nullptr && oldOldPhi != nullptr;
    const DdtScheme::Coefficients coefficients = scheme->coefficients(mesh.time(), threeLevels);

    const auto areas = mesh.Sf();
    const auto weights = mesh.weights();
    const CellField<vector>& oldU = U.oldTime();
    const FaceField<scalar>& oldPhi = phi.oldTime();
    auto result = detail::onFaces<scalar>(
        mesh, name,
        [&](localIndex face, localIndex owner, localIndex neighbour)
        {
            const auto excess = [&](const FaceField<scalar>& flux, const CellField<vector>& velocity)
            {
                return flux[face] -
                       areas[face].dot(lerp(weights[face], velocity[owner], velocity[neighbour]));
            };
            const scalar oldExcess = excess(oldPhi, oldU);
            // It fades where the excess is as large as the flux itself.
            const scalar share =
                1 - std::min<scalar>(std::abs(oldExcess) / (std::abs(oldPhi[face]) + scalar(1e-15)), 1);
            return share * (coefficients.old * oldExcess -
                            (threeLevels ? coefficients.oldOld * excess(*oldOldPhi, *oldOldU) : 0));
        });
    for (const auto& condition : U.conditions())
    {
        if (condition->traits().fixesValue)
        {
            std::ranges::fill(result.on(condition->patch()), 0);
        }
    }
    return result;
}

FaceField<scalar> magSf(const FvMesh& mesh)
{
    return detail::onFaces<scalar>(mesh, "magSf",
                                   [&](localIndex face, localIndex, localIndex) { return mesh.magSf(face); });
}

template FaceField<scalar> interpolate(const CellField<scalar>&);
template FaceField<vector> interpolate(const CellField<vector>&);
template CellField<vector> grad(const CellField<scalar>&, const std::string&);
template CellField<tensor> grad(const CellField<vector>&, const std::string&);
template FaceField<scalar> snGrad(const CellField<scalar>&);
template FaceField<vector> snGrad(const CellField<vector>&);
template CellField<scalar> div(const FaceField<scalar>&);
template CellField<vector> div(const FaceField<vector>&);
template CellField<scalar> div(const FaceField<scalar>&, const CellField<scalar>&);
template CellField<vector> div(const FaceField<scalar>&, const CellField<vector>&);

} // namespace halocline::fvc
