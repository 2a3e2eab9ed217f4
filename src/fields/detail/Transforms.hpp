#pragma once

#include <fields/Field.hpp>

namespace halocline::detail
{

inline scalar transformed(const tensor& /*map*/, scalar value)
{
    return value;
}

inline vector transformed(const tensor& map, const vector& value)
{
    return map * value;
}

inline tensor transformed(const tensor& map, const tensor& value)
{
    return map * value * map.transpose();
}

/// The mean of a value and its mirror image in a plane.
template<class T>
T symmetricPart(const vector& normal, const T& value)
{
    return (value + transformed(tensor::Identity() - 2 * normal * normal.transpose(), value)) / 2;
}

/// Collective. Runs `interiorWork`, which must not read ghosts, while they are on their way.
template<class T, class Work>
void updateGhostsDuring(CellField<T>& field, Work interiorWork)
{
    auto pending = field.mesh().ghostPlan().begin(field.values());
    interiorWork();
    pending.end();
    for (const auto& [ghost, rotation] : field.mesh().rotations())
    {
        field[ghost] = transformed(rotation, field[ghost]);
    }
}

} // namespace halocline::detail
