#pragma once

#include <utilities/detail/sets/SetStore.hpp>

#include <Eigen/Geometry>

namespace halocline::utilities
{

/// A region of space.
struct Shape
{
    using Box = Eigen::AlignedBox<scalar, 3>;

    std::function<bool(const vector&)> holds;

    /// It holds nothing outside this.
    Box bounds;
    bool convex;
};

/// The cells or faces whose centres it holds, or the points. Not collective.
Selection cellsIn(const Shape& shape, const SetStore& sets);
Selection facesIn(const Shape& shape, const SetStore& sets);
Selection pointsIn(const Shape& shape, const SetStore& sets);

} // namespace halocline::utilities
