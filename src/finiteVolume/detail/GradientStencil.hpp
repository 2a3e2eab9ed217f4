#pragma once

#include <finiteVolume/detail/SideSlices.hpp>
#include <finiteVolume/kernels.hpp>

namespace halocline::detail
{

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

private:
    /// By direction and lane.
    using RungWeights = std::array<std::array<scalar, SideSlices::width>, 3>;

    void apply(IndexRange cells, const scalar* values, vector* gradients) const;

    template<class T>
    void apply(IndexRange cells, const T* values, Gradient<T>* gradients) const;

    const SideSlices& slices_;
    Array<RungWeights> weights_;
};

} // namespace halocline::detail
