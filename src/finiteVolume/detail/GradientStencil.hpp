#pragma once

#include <finiteVolume/detail/SideSlices.hpp>
#include <finiteVolume/kernels.hpp>

namespace halocline::detail
{

/// So many cells' geometry stays in the cache while several kernels take turns on it.
inline constexpr localIndex gradientBlockSize = 256;

/// A gradient as a sum, over each cell's sides, of a vector times the field's change across the side.
class GradientStencil
{
public:
    /// What one on this mesh takes.
    static std::size_t bytesOn(const FvMesh& mesh);

    /// `weigh(cell, sides, weights)` gives the vector of each of a cell's sides.
    using Weigher = std::function<void(localIndex cell, std::span<const CellSide> sides, vector* weights)>;

    GradientStencil(const FvMesh& mesh, const Weigher& weigh);

    /// The stencil must outlive it.
    template<class T>
    GradientKernel<T> kernel(const CellField<T>& field) const;

    /// Sets the owned cells to the same sum of a value on each side's face, in place of the change.
    void sumFaceValues(const FaceField<scalar>& field, vector* sums) const;

private:
    /// `valuesOf(first cell of a slice)` gives the function of a rung that gives its lanes' values.
    template<int NDirections, class ValuesOf>
    void sumAbreast(IndexRange cells, vector* sums, const ValuesOf& valuesOf) const;

    template<int NDirections>
    void apply(IndexRange cells, const scalar* values, vector* gradients) const;

    template<int NDirections, class T>
    void apply(IndexRange cells, const T* values, Gradient<T>* gradients) const;

    const SideSlices& slices_;

    /// By rung and direction. Where all vectors lie in the plane of x and y, that of z is left out.
    Array<RungVectors::value_type> weights_;
    bool planar_ = true;
};

} // namespace halocline::detail
