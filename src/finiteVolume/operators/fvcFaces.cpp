// The explicit operators that give values on faces, and those that sum such values as fluxes.

#include <finiteVolume/fvc.hpp>

#include <fields/checks.hpp>
#include <finiteVolume/detail/Diffusion.hpp>
#include <finiteVolume/detail/FaceFlux.hpp>

namespace halocline::detail
{

FaceField<scalar> fluxPlus(const CellField<vector>& velocity, const FaceField<scalar>* added)
{
    checkOperand(velocity, "fvc::flux");
    const FvMesh& mesh = velocity.mesh();
    Quantity quantity = velocity.quantity().derived("flux(" + velocity.name() + ')', {0, 2});
    quantity.oriented = true;
    schemesOf(mesh).requireLinearInterpolation(quantity.name);
    FaceField<scalar> result(mesh);
    result.setQuantity(std::move(quantity));
    const scalar* more = added != nullptr ? added->data() : nullptr;
    forFaceChunks({0, mesh.nFaces()},
                  [more, fluxOf = FaceFlux(mesh), values = velocity.data(),
                   results = result.data()](std::ptrdiff_t first, std::ptrdiff_t count)
                  {
                      FaceLookahead::byFace(first, results);
                      fluxOf(values, first, count, results + first);
                      if (more != nullptr)
                      {
                          FaceLookahead::byFace(first, more);
                          forChunkFaces(count,
                                        [&](std::ptrdiff_t i) { results[first + i] += more[first + i]; });
                      }
                  });
    for (const Patch& patch : mesh.patches())
    {
        for (localIndex face = patch.start;
             patch.kind().beyond == PatchKind::Beyond::overlap && face < patch.end(); ++face)
        {
            result[face] = more != nullptr ? more[face] : 0;
        }
    }
    return result;
}

} // namespace halocline::detail

namespace halocline::fvc
{
namespace
{

/// `coefficient * (neighbour - owner) + base * neighbour + factor * correction` on every face.
/// `prepare(faces, coefficients, bases, factors)` gives the three numbers; the correction is left out on the
/// boundary.
template<class T, class Prepare>
FaceField<T> combineOnFaces(const CellField<T>& field, Quantity quantity,
                            const CorrectionKernel<T>& correction, const Prepare& prepare)
{
    const FvMesh& mesh = field.mesh();
    FaceField<T> result(mesh);
    result.setQuantity(std::move(quantity));
    const detail::FaceLookahead ahead(mesh);
    const auto fill = [&](IndexRange faces)
    {
        scalar coefficients[faceBlockSize];
        scalar bases[faceBlockSize] = {};
        scalar factors[faceBlockSize];
        simd::Packed<T> corrections[faceBlockSize] = {};
        prepare(faces, coefficients, bases, factors);
        if (correction && faces.begin < mesh.nInternalFaces())
        {
            correction(faces, factors, corrections);
        }
        detail::streamFaces(
            mesh, faces,
            [&](std::ptrdiff_t face)
            {
                ahead.byFace(face, result.data(), mesh.owner().data(), mesh.neighbour().data());
                ahead.bySlot(face, field.data());
            },
            [&, values = field.data(), results = result.data()](std::ptrdiff_t face, std::ptrdiff_t owner,
                                                                std::ptrdiff_t neighbour)
            {
                const std::ptrdiff_t i = face - faces.begin;
                const auto far = simd::load(values + neighbour);
                simd::store(results + face, coefficients[i] * (far - simd::load(values + owner)) +
                                                bases[i] * far + corrections[i]);
            });
    };
    const localIndex first = mesh.nInternalFaces();
    forBlocks(first, faceBlockSize, fill);
    forBlocks(mesh.nFaces() - first, faceBlockSize,
              [&](IndexRange part) { fill({first + part.begin, first + part.end}); });
    return result;
}

/// The value that a scheme gives each face, times the flux if it is `carried`.
template<class T>
FaceField<T> convected(const CellField<T>& field, const FaceField<scalar>& flux, ConvectionScheme<T>& scheme,
                       bool carried, Quantity quantity)
{
    field.requireMeshOf(flux);
    const FaceValuesKernel shares = scheme.ownerShares(flux, field);
    return combineOnFaces<T>(field, std::move(quantity), scheme.corrections(flux, field),
                             [&](IndexRange faces, scalar* coefficients, scalar* bases, scalar* factors)
                             {
                                 std::fill_n(coefficients, faces.size(), 0);
                                 if (faces.begin < field.mesh().nInternalFaces())
                                 {
                                     shares(faces, coefficients);
                                 }
                                 for (localIndex i = 0; i < faces.size(); ++i)
                                 {
                                     bases[i] = factors[i] = carried ? flux[faces.begin + i] : 1;
                                     coefficients[i] *= -bases[i];
                                 }
                             });
}

template<class T>
FaceField<T> diffusiveFlux(const detail::Diffusion<T>& diffusion, const CellField<T>& field,
                           Quantity quantity)
{
    quantity.oriented = true;
    auto result = combineOnFaces<T>(
        field, std::move(quantity), diffusion.correction,
        [&](IndexRange faces, scalar* coefficients, scalar* /*bases*/, scalar* factors)
        {
            prefetchNextBlock(diffusion.conductances.data() + faces.begin);
            diffusion.coefficient.values(faces, factors);
            std::transform(factors, factors + faces.size(), diffusion.conductances.begin() + faces.begin,
                           coefficients, std::multiplies<>());
        });
    diffusion.forWedgeFluxes(field, [&](localIndex face, const T& flux) { result[face] += flux; });
    if (diffusion.tangentialFlux)
    {
        std::ranges::transform(result.values(), diffusion.tangentialFlux->values(), result.data(),
                               std::plus<T>());
    }
    return result;
}

template<class T>
std::unique_ptr<SnGradScheme<T>> snGradSchemeOf(const CellField<T>& field, const std::string& term)
{
    return schemesOf(field.mesh())
        .template scheme<SnGradScheme<T>>("snGradSchemes",
                                          term.empty() ? "snGrad(" + field.name() + ')' : term);
}

template<class T>
Quantity interpolated(const CellField<T>& field)
{
    return field.quantity().derived("interpolate(" + field.name() + ')');
}

} // namespace

template<class T>
FaceField<T> interpolate(const CellField<T>& field, const std::string& term)
{
    checkOperand(field, "fvc::interpolate");
    const FvMesh& mesh = field.mesh();
    const Quantity quantity = interpolated(field);
    const auto entry = schemesOf(mesh).interpolation<T>(term.empty() ? quantity.name : term);
    if (entry.scheme)
    {
        return convected(field, *entry.flux, *entry.scheme, false, quantity);
    }
    if constexpr (std::is_arithmetic_v<T>)
    {
        FaceField<scalar> result(mesh);
        result.setQuantity(quantity);
        Diffusivity(field).anonymousOnFaces(mesh, entry.mean).values({0, mesh.nFaces()}, result.data());
        return result;
    }
    else
    {
        return onFaces<T>(mesh, quantity,
                          [weights = mesh.weights().data(),
                           values = field.data()](localIndex face, localIndex owner, localIndex neighbour)
                          {
                              return simd::lerp(weights[face], simd::load(values + owner),
                                                simd::load(values + neighbour));
                          });
    }
}

template<class T>
FaceField<T> interpolate(const CellField<T>& field, const FaceField<scalar>& flux, const std::string& term)
{
    checkOperand(field, "fvc::interpolate");
    const Quantity quantity = interpolated(field);
    const auto scheme = schemesOf(field.mesh())
                            .template scheme<ConvectionScheme<T>>("interpolationSchemes",
                                                                  term.empty() ? quantity.name : term);
    return convected(field, flux, *scheme, false, quantity);
}

FaceField<scalar> flux(const CellField<vector>& velocity)
{
    return detail::fluxPlus(velocity, nullptr);
}

template<class T>
FaceField<T> flux(const FaceField<scalar>& flux, const CellField<T>& field, const std::string& term)
{
    checkOperand(field, "fvc::flux");
    const std::string name = "flux(" + flux.name() + ',' + field.name() + ')';
    const auto convection = schemesOf(field.mesh()).template convection<T>(term.empty() ? name : term);
    return convected(field, flux, *convection.scheme, true,
                     productOf(name, flux.quantity(), field.quantity()));
}

template<class T>
FaceField<T> snGrad(const CellField<T>& field, const std::string& term)
{
    checkOperand(field, "fvc::snGrad");
    const FvMesh& mesh = field.mesh();
    const auto perArea = faceValuesKernel(mesh, [&mesh](localIndex face, localIndex, localIndex)
                                          { return 1 / mesh.magSf(face); });
    return diffusiveFlux<T>({{perArea, 0, nullptr}, snGradSchemeOf(field, term), field}, field,
                            field.quantity().derived("snGrad(" + field.name() + ')', {0, -1}));
}

template<class T>
FaceField<T> snGradFlux(const Diffusivity& diffusivity, const CellField<T>& field)
{
    checkOperand(field, "fvc::snGradFlux");
    const std::string& name = diffusivity.quantity().name;
    const Diffusivity::Mean mean = schemesOf(field.mesh()).mean("interpolate(" + name + ')');
    return diffusiveFlux<T>(
        {diffusivity.anonymousOnFaces(field.mesh(), mean), snGradSchemeOf(field, {}), field}, field,
        productOf({}, diffusivity.quantity(), field.quantity())
            .derived("snGradFlux(" + name + ',' + field.name() + ')', {0, 1}));
}

template<class T>
CellField<T> div(const FaceField<scalar>& flux, const CellField<T>& field, const std::string& term)
{
    checkOperand(field, "fvc::div");
    const std::string name = "div(" + flux.name() + ',' + field.name() + ')';
    const auto convection = schemesOf(field.mesh()).template convection<T>(term.empty() ? name : term);
    auto result = div(
        convected(field, flux, *convection.scheme, true, productOf({}, flux.quantity(), field.quantity())));
    if (convection.bounded)
    {
        result = std::move(result) - div(flux) * field;
    }
    result.rename(name);
    return result;
}

template<class T>
CellField<T> laplacian(const Diffusivity& diffusivity, const CellField<T>& field, const std::string& term)
{
    checkOperand(field, "fvc::laplacian");
    const Quantity quantity = detail::laplacianQuantity(diffusivity, field.quantity());
    auto result = div(diffusiveFlux(
        detail::Diffusion<T>::ofTerm(diffusivity, field, term.empty() ? quantity.name : term), field, {}));
    result.setQuantity(quantity);
    return result;
}

#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template FaceField<T> interpolate(const CellField<T>&, const std::string&);                              \
    template FaceField<T> interpolate(const CellField<T>&, const FaceField<scalar>&, const std::string&);    \
    template FaceField<T> flux(const FaceField<scalar>&, const CellField<T>&, const std::string&);           \
    template FaceField<T> snGrad(const CellField<T>&, const std::string&);                                   \
    template FaceField<T> snGradFlux(const Diffusivity&, const CellField<T>&);                               \
    template CellField<T> div(const FaceField<scalar>&, const CellField<T>&, const std::string&);            \
    template CellField<T> laplacian(const Diffusivity&, const CellField<T>&, const std::string&);
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline::fvc
