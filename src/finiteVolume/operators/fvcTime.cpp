// The explicit time derivatives.

#include <finiteVolume/fvc.hpp>

#include <finiteVolume/detail/FaceFlux.hpp>
#include <finiteVolume/detail/TimeLevels.hpp>

namespace halocline::fvc
{
namespace
{

template<class T, Place Where>
void applyLocalFactors(const DdtScheme& scheme, Field<T, Where>& rates)
{
    const CellField<scalar>* factors = detail::localFactorsOf(scheme);
    const FvMesh& mesh = rates.mesh();
    for (localIndex i = 0; factors != nullptr && i < rates.size(); ++i)
    {
        rates[i] *= Where == Place::cells ? (*factors)[i]
                                          : simd::lerp(mesh.weights()[i], (*factors)[mesh.owner()[i]],
                                                       (*factors)[mesh.neighbour()[i]]);
    }
}

template<class T, Place Where>
Field<T, Where> rateOfChange(const StoredField<scalar, Where>* density, const StoredField<T, Where>& field,
                             const std::string& term)
{
    const Quantity quantity = detail::ddtQuantity(density ? &density->quantity() : nullptr, field.quantity());
    const auto scheme = detail::ddtSchemeOf(field.mesh(), term.empty() ? quantity.name : term);
    detail::TimeLevels levels(field, scheme->nOldTimes());
    auto densities =
        density ? std::optional(detail::TimeLevels(*density, scheme->nOldTimes())) : std::nullopt;
    const DdtScheme::Coefficients rates =
        detail::ratesOf(*scheme, "ddt0", levels, densities ? &*densities : nullptr);

    Field<T, Where> result(field.mesh(), {}, zero<T>());
    result.setQuantity(quantity);
    const auto addLevel = [&](scalar rate, const Field<T, Where>& values, const Field<scalar, Where>* weights)
    {
        for (localIndex i = 0; i < result.size(); ++i)
        {
            result[i] += rate * (weights ? (*weights)[i] : 1) * values[i];
        }
    };
    addLevel(rates.present, *levels.present, density);
    addLevel(-rates.old, *levels.old, densities ? densities->old.get() : nullptr);
    if (levels.oldOld)
    {
        addLevel(rates.oldOld, *levels.oldOld, densities ? densities->oldOld.get() : nullptr);
    }
    applyLocalFactors(*scheme, result);
    return result;
}

} // namespace

template<class T, Place Where>
Field<T, Where> ddt(const StoredField<T, Where>& field, const std::string& term)
{
    return rateOfChange<T, Where>(nullptr, field, term);
}

template<class T>
CellField<T> ddt(const volScalarField& density, const VolField<T>& field, const std::string& term)
{
    field.requireMeshOf(density);
    return rateOfChange<T, Place::cells>(&density, field, term);
}

FaceField<scalar> ddtCorr(const volVectorField& U, const surfaceScalarField& phi)
{
    const FvMesh& mesh = U.mesh();
    U.requireMeshOf(phi);
    Quantity quantity = detail::ddtQuantity(nullptr, phi.quantity());
    quantity.name = "ddtCorr(" + U.name() + ',' + phi.name() + ')';
    const auto scheme = detail::ddtSchemeOf(mesh, "ddt(" + U.name() + ')');
    if (scheme->nOldTimes() == 0)
    {
        return onFaces<scalar>(mesh, quantity, [](localIndex, localIndex, localIndex) { return scalar{0}; });
    }
    detail::TimeLevels velocities(U, scheme->nOldTimes());
    detail::TimeLevels fluxes(phi, scheme->nOldTimes());
    const auto ofVelocity =
        detail::ratesOf<vector, Place::cells>(*scheme, "ddtCorrDdt0", velocities, nullptr);
    const auto ofFlux = detail::ratesOf<scalar, Place::faces>(*scheme, "ddtCorrDdt0", fluxes, nullptr);
    const bool threeLevels = velocities.oldOld && fluxes.oldOld;
    const DdtScheme::Coefficients rates = velocities.oldOld ? ofFlux : ofVelocity;

    FaceField<scalar> result(mesh);
    result.setQuantity(quantity);
    detail::forFaceChunks(
        {0, mesh.nFaces()},
        [=, fluxOf = detail::FaceFlux(mesh), results = result.data(), oldU = velocities.old->data(),
         oldPhi = fluxes.old->data(), oldOldU = threeLevels ? velocities.oldOld->data() : nullptr,
         oldOldPhi = threeLevels ? fluxes.oldOld->data() : nullptr](std::ptrdiff_t first,
                                                                    std::ptrdiff_t count)
        {
            scalar ofOldU[detail::FaceLookahead::chunkSize];
            scalar older[detail::FaceLookahead::chunkSize] = {};
            detail::FaceLookahead::byFace(first, oldPhi, results);
            fluxOf(oldU, first, count, ofOldU);
            if (threeLevels)
            {
                fluxOf(oldOldU, first, count, older);
                for (std::ptrdiff_t i = 0; i < count; ++i)
                {
                    older[i] = rates.oldOld * (oldOldPhi[first + i] - older[i]);
                }
            }
            detail::forChunkFaces(count,
                                  [&](std::ptrdiff_t i)
                                  {
                                      // It fades where the excess is as large as the flux itself.
                                      const scalar excess = oldPhi[first + i] - ofOldU[i];
                                      const scalar size = std::abs(oldPhi[first + i]) + scalar(1e-15);
                                      const scalar share = 1 - simd::min(std::abs(excess), size) / size;
                                      results[first + i] = share * (rates.old * excess - older[i]);
                                  });
        });
    applyLocalFactors(*scheme, result);
    for (const auto& condition : U.conditions())
    {
        if (condition->traits().fixesValue)
        {
            std::ranges::fill(result.on(condition->patch()), 0);
        }
    }
    return result;
}

#define HALOCLINE_INSTANTIATE(T)                                                                             \
    template CellField<T> ddt(const StoredField<T, Place::cells>&, const std::string&);                      \
    template FaceField<T> ddt(const StoredField<T, Place::faces>&, const std::string&);                      \
    template CellField<T> ddt(const volScalarField&, const VolField<T>&, const std::string&);
HALOCLINE_FOR_FIELD_TYPES(HALOCLINE_INSTANTIATE)
#undef HALOCLINE_INSTANTIATE

} // namespace halocline::fvc
