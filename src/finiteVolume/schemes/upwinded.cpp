// Convection schemes whose weights do not depend on the field.

#include <finiteVolume/Schemes.hpp>
#include <finiteVolume/detail/FaceLookahead.hpp>
#include <finiteVolume/detail/cachedGradients.hpp>
#include <finiteVolume/detail/sumsOfComponents.hpp>

namespace halocline
{
namespace
{

/// Linear interpolation, with a share of upwind's.
FaceValuesKernel partlyUpwind(const FaceField<scalar>& flux, scalar upwindShare)
{
    return [flux = flux.share(), upwindShare](IndexRange faces, scalar* values)
    {
        for (localIndex face = faces.begin; face < faces.end; face += detail::FaceLookahead::chunkSize)
        {
            detail::FaceLookahead::byFace(face, flux->data());
        }
        const scalar* out = flux->data() + faces.begin;
        const scalar* linear = flux->mesh().weights().data() + faces.begin;

        // With the choice inside it, the loop would not be vectorised.
        if (upwindShare == 1)
        {
            return forEach({0, faces.size()},
                           [=](std::ptrdiff_t i) { values[i] = out[i] >= 0 ? 1 : scalar{0}; });
        }
        forEach({0, faces.size()}, [=](std::ptrdiff_t i)
                { values[i] = (out[i] >= 0 ? 1 : scalar{0}) * upwindShare + (1 - upwindShare) * linear[i]; });
    };
}

template<class T>
class Linear : public KernelConvectionScheme<T>
{
public:
    Linear(const FvMesh& /*mesh*/, TokenStream& /*tokens*/) {}

    FaceValuesKernel ownerShares(const FaceField<scalar>& flux, const CellField<T>& /*field*/) override
    {
        return partlyUpwind(flux, 0);
    }
};

template<class T>
class Upwind : public KernelConvectionScheme<T>
{
public:
    Upwind(const FvMesh& /*mesh*/, TokenStream& /*tokens*/) {}

    FaceValuesKernel ownerShares(const FaceField<scalar>& flux, const CellField<T>& /*field*/) override
    {
        return partlyUpwind(flux, 1);
    }
};

/// The change along each face's cell's gradient, from that cell's centre to the face's.
template<class T>
void findSteps(std::ptrdiff_t count, const localIndex* cells, const Gradient<T>* gradients,
               const vector* centres, const vector* faceCentres, simd::Packed<T>* steps)
{
    if constexpr (std::is_arithmetic_v<T>)
    {
        detail::sumComponents(count, steps,
                              [&](std::ptrdiff_t i)
                              {
                                  return simd::load(gradients + cells[i]) *
                                         (simd::load(faceCentres + i) - simd::load(centres + cells[i]));
                              });
    }
    else
    {
#pragma GCC unroll 2
        for (std::ptrdiff_t i = 0; i < count; ++i)
        {
            steps[i] =
                PackedGradient<T>::load(gradients + cells[i]).between(centres[cells[i]], faceCentres[i]);
        }
    }
}

/// Extends the upwind cell's value to the face along its gradient (Warming and Beam 1976).
template<class T>
class LinearUpwind : public Upwind<T>
{
public:
    LinearUpwind(const FvMesh& mesh, TokenStream& tokens)
        : Upwind<T>(mesh, tokens), gradientTerm_(tokens.read<std::string>())
    {
    }

    CorrectionKernel<T> corrections(const FaceField<scalar>& flux, const CellField<T>& field) const override
    {
        return extended(flux, field, [](std::ptrdiff_t, std::ptrdiff_t, const simd::Packed<T>*, scalar*) {});
    }

protected:
    /// `shorten(first face, count, steps, shares)` may lower from 1 the share that a chunk's faces take of
    /// their steps from the cell to the face.
    template<class Shorten>
    CorrectionKernel<T> extended(const FaceField<scalar>& flux, const CellField<T>& field,
                                 Shorten shorten) const
    {
        const FvMesh& mesh = field.mesh();
        return [shorten, &mesh, flux = flux.share(), field = field.share(),
                gradient = detail::gradientInside(field, gradientTerm_),
                faceCentres = mesh.shared<FaceCentres>().data(), ahead = detail::FaceLookahead(mesh)](
                   IndexRange faces, const scalar* factors, simd::Packed<T>* sums)
        {
            detail::forFaceChunks(
                faces,
                [&, out = flux->data(), gradients = gradient->data(), centres = mesh.C().data(),
                 owners = mesh.owner().data(),
                 neighbours = mesh.neighbour().data()](std::ptrdiff_t first, std::ptrdiff_t count)
                {
                    ahead.byFace(first, faceCentres);
                    ahead.bySlot(first, gradients, centres);
                    localIndex cells[detail::FaceLookahead::chunkSize];
                    scalar shares[detail::FaceLookahead::chunkSize];
                    detail::forChunkFaces(count,
                                          [&](std::ptrdiff_t i)
                                          {
                                              cells[i] = upwindOf(out[first + i], owners[first + i],
                                                                  neighbours[first + i]);
                                              shares[i] = 1;
                                          });
                    simd::Packed<T> steps[detail::FaceLookahead::chunkSize];
                    findSteps<T>(count, cells, gradients, centres, faceCentres + first, steps);
                    shorten(first, count, steps, shares);
                    const std::ptrdiff_t offset = first - faces.begin;
                    for (std::ptrdiff_t i = 0; i < count; ++i)
                    {
                        sums[offset + i] += factors[offset + i] * (shares[i] * steps[i]);
                    }
                });
        };
    }

private:
    std::string gradientTerm_;
};

/// linearUpwind, cut back where it would overshoot linear interpolation in its own direction.
class LinearUpwindV : public LinearUpwind<vector>
{
public:
    using LinearUpwind::LinearUpwind;

    CorrectionKernel<vector> corrections(const FaceField<scalar>& flux,
                                         const CellField<vector>& field) const override
    {
        const FvMesh& mesh = field.mesh();
        return extended(
            flux, field,
            [out = flux.data(), values = field.data(), weights = mesh.weights().data(),
             owners = mesh.owner().data(), neighbours = mesh.neighbour().data(),
             ahead = detail::FaceLookahead(mesh)](std::ptrdiff_t first, std::ptrdiff_t count,
                                                  const simd::Packed<vector>* steps, scalar* shares)
            {
                ahead.bySlot(first, values);
                scalar changes[detail::FaceLookahead::chunkSize];
                detail::sumComponents(count, changes,
                                      [&](std::ptrdiff_t i)
                                      {
                                          return steps[i] * (simd::load(values + neighbours[first + i]) -
                                                             simd::load(values + owners[first + i]));
                                      });
                detail::sumComponents(count, shares, [&](std::ptrdiff_t i) { return steps[i] * steps[i]; });
                detail::forChunkFaces(count,
                                      [&](std::ptrdiff_t i)
                                      {
                                          const scalar allowed =
                                              ((out[first + i] > 0 ? 1 : scalar{0}) - weights[first + i]) *
                                              changes[i];
                                          const scalar taken = shares[i] + std::numeric_limits<scalar>::min();
                                          shares[i] = simd::min(simd::max(allowed, 0), taken) / taken;
                                      });
            });
    }
};

/// Three parts linear to one part linearUpwind.
template<class T>
class Lust : public LinearUpwind<T>
{
public:
    using LinearUpwind<T>::LinearUpwind;

    FaceValuesKernel ownerShares(const FaceField<scalar>& flux, const CellField<T>& /*field*/) override
    {
        return partlyUpwind(flux, upwindShare);
    }

    CorrectionKernel<T> corrections(const FaceField<scalar>& flux, const CellField<T>& field) const override
    {
        return this->extended(flux, field,
                              [](std::ptrdiff_t, std::ptrdiff_t count, const simd::Packed<T>*, scalar* shares)
                              { std::fill_n(shares, count, upwindShare); });
    }

private:
    static constexpr scalar upwindShare = 0.25;
};

const bool upwindedSchemesAdded =
    addSchemeOfAnyRank<Linear>("linear") && addSchemeOfAnyRank<Upwind>("upwind") &&
    addSchemeOfAnyRank<LinearUpwind>("linearUpwind") && addSchemeOfAnyRank<Lust>("LUST") &&
    LinearUpwindV::Table::add<LinearUpwindV>("linearUpwindV");

} // namespace
} // namespace halocline
