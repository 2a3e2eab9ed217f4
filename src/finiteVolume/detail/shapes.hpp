#pragma once

#include <fields/FvMesh.hpp>

#include <functional>

namespace halocline::detail
{

/// Takes a point `p` to `to + turn (p - from)`.
struct RigidMove
{
    vector from = vector::Zero();
    tensor turn = tensor::Identity();
    vector to = vector::Zero();
};

/// Gives 1 for each point that lies in the shape once it is moved, and 0 for the others.
using Shape = std::function<std::vector<std::uint8_t>(std::span<const vector> points, const RigidMove& move)>;

/// The box, sphere, cylinder or cone of this type, which may end in "ToCell".
Shape readShape(const std::string& type, const Dictionary& settings);

/// The types that readShape knows, without their ending.
std::vector<std::string> shapeNames();

/// A shape's `solidBodyMotionFunction`. As in OpenFOAM it is the cells that are moved, so that the shape goes
/// the other way.
std::function<RigidMove(double time)> readShapeMotion(const Dictionary& settings);

/// The entry's vector, made of length 1; zero is refused.
vector readDirection(const Dictionary& settings, const std::string& key);

/// The axes of an entry's `coordinateSystem` at a point, as columns.
std::function<tensor(const vector& point)> readLocalAxes(const Dictionary& settings);

} // namespace halocline::detail
