#pragma once

#include <finiteVolume/detail/FaceLookahead.hpp>
#include <finiteVolume/detail/sumsOfComponents.hpp>

namespace halocline::detail
{

/// A vector for each face of a chunk, dotted with a field that is interpolated linearly.
class FaceFlux
{
public:
    explicit FaceFlux(const FvMesh& mesh)
        : owners_(mesh.owner().data()),
          neighbours_(mesh.neighbour().data()),
          weights_(mesh.weights().data()),
          areas_(mesh.Sf().data()),
          nInternalFaces_(mesh.nInternalFaces()),
          ahead_(mesh)
    {
    }

    /// `areas` and `fluxes` start at the face `first`.
    void through(const vector* areas, const vector* values, std::ptrdiff_t first, std::ptrdiff_t count,
                 scalar* fluxes) const
    {
        FaceLookahead::byFace(0, areas, weights_ + first);
        ahead_.bySlot(first, values);
        sumComponents(count, fluxes,
                      [&](std::ptrdiff_t i)
                      {
                          return simd::load(areas + i) *
                                 simd::lerp(weights_[first + i], simd::load(values + owners_[first + i]),
                                            simd::load(values + neighbours_[first + i]));
                      });
    }

    /// Through the faces' own areas.
    void operator()(const vector* values, std::ptrdiff_t first, std::ptrdiff_t count, scalar* fluxes) const
    {
        if (first + count <= nInternalFaces_)
        {
            FaceLookahead::byFace(first, owners_, neighbours_);
            return through(areas_ + first, values, first, count, fluxes);
        }
        const std::ptrdiff_t nInternal = std::max<std::ptrdiff_t>(nInternalFaces_ - first, 0);
        if (nInternal > 0)
        {
            through(areas_ + first, values, first, nInternal, fluxes);
        }
        sumComponents(
            count - nInternal, fluxes + nInternal, [&, start = first + nInternal](std::ptrdiff_t i)
            { return simd::load(areas_ + start + i) * simd::load(values + neighbours_[start + i]); });
    }

private:
    const localIndex* owners_;
    const localIndex* neighbours_;
    const scalar* weights_;
    const vector* areas_;
    std::ptrdiff_t nInternalFaces_;
    FaceLookahead ahead_;
};

/// `fvc::flux(velocity) + *added` in one pass; `added` may be null. Not collective.
FaceField<scalar> fluxPlus(const CellField<vector>& velocity, const FaceField<scalar>* added);

} // namespace halocline::detail
