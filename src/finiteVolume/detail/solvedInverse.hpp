#pragma once

#include <fields/FvMesh.hpp>

#include <Eigen/LU>

namespace halocline::detail
{

/// Inverts a sum over a cell's faces, which is singular in the directions that empty patches face.
inline tensor solvedInverse(const FvMesh& mesh, tensor moments)
{
    for (int direction = 0; direction < 3; ++direction)
    {
        moments(direction, direction) += mesh.solvedDirections()[direction] ? 0 : moments.trace();
    }
    return moments.inverse();
}

} // namespace halocline::detail
