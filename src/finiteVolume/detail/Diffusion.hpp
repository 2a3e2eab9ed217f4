#pragma once

#include <finiteVolume/Diffusivity.hpp>
#include <finiteVolume/FvSchemes.hpp>
#include <finiteVolume/detail/wedges.hpp>
#include <finiteVolume/sharedGrad.hpp>

namespace halocline::detail
{

/// The flux of a field down its gradient, as the explicit and the implicit Laplacian both need it.
/// Collective.
template<class T>
struct Diffusion
{
    Diffusion(Diffusivity::OnFaces onFaces, std::unique_ptr<SnGradScheme<T>> itsScheme,
              const CellField<T>& field)
        : coefficient(std::move(onFaces)),
          scheme(std::move(itsScheme)),
          conductances(scheme->conductances()),
          correction(scheme->corrections(field))
    {
        if (coefficient.tangential)
        {
            const auto gradient = fvc::sharedGrad(field);
            tangentialFlux = halocline::onFaces<T>(
                field.mesh(), {},
                [&, weights = field.mesh().weights()](localIndex face, localIndex owner, localIndex neighbour)
                {
                    const vector& area = (*coefficient.tangential)[face];
                    return simd::lerp(weights[face],
                                      PackedGradient<T>::load(gradient->data() + owner).along(area),
                                      PackedGradient<T>::load(gradient->data() + neighbour).along(area));
                });
        }
    }

    /// With the schemes of an entry of laplacianSchemes.
    static Diffusion ofTerm(const Diffusivity& diffusivity, const CellField<T>& field,
                            const std::string& term, bool identified = false)
    {
        auto [mean, scheme] = schemesOf(field.mesh()).template laplacian<T>(term);
        return {identified ? diffusivity.onFaces(field.mesh(), mean)
                           : diffusivity.anonymousOnFaces(field.mesh(), mean),
                std::move(scheme), field};
    }

    /// Calls `visit(face, what its chord adds to the flux)` for each face of a wedge.
    template<class Visit>
    void forWedgeFluxes(const CellField<T>& field, const Visit& visit) const
    {
        IndexRange known{0, 0};
        scalar values[faceBlockSize];
        forWedgeChords(field,
                       [&](localIndex face, const T& excess)
                       {
                           if (face >= known.end)
                           {
                               known = {face, std::min(face + faceBlockSize, field.mesh().nFaces())};
                               coefficient.values(known, values);
                           }
                           visit(face, T(values[face - known.begin] * conductances[face] * excess));
                       });
    }

    Diffusivity::OnFaces coefficient;
    std::shared_ptr<SnGradScheme<T>> scheme;
    std::span<const scalar> conductances;
    CorrectionKernel<T> correction;
    std::optional<FaceField<T>> tangentialFlux;
};

inline Quantity laplacianQuantity(const Diffusivity& diffusivity, const Quantity& field)
{
    return productOf({}, diffusivity.quantity(), field)
        .derived("laplacian(" + diffusivity.quantity().name + ',' + field.name + ')', {0, -2});
}

} // namespace halocline::detail
