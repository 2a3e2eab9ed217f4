#pragma once

#include <fields/Field.hpp>

namespace halocline
{

/// The gradient of a field of T. Row i is the derivative along x_i, so that of a vector has d(U_j)/d(x_i) in
/// row i and column j. In memory it is three T.
template<class T>
using Gradient =
    std::conditional_t<std::is_arithmetic_v<T>, vector,
                       Eigen::Matrix<scalar, 3, nComponents<T>, nComponents<T> == 1 ? 0 : Eigen::RowMajor>>;

/// The three derivatives in the gradient of a T. Not collective.
template<class T>
const T* derivativesIn(const Gradient<T>& gradient)
{
    return reinterpret_cast<const T*>(gradient.data());
}

/// The three derivatives in the gradient of a T. Not collective.
template<class T>
T* derivativesIn(Gradient<T>& gradient)
{
    return reinterpret_cast<T*>(gradient.data());
}

/// A value of any rank, or the gradient of one, after a rotation or a reflection. Not collective.
template<class T>
T transformed(const tensor& map, const T& value);

/// The same for a vector, inline since a wedge has two faces to turn for each cell. Not collective.
inline vector transformed(const tensor& map, const vector& value)
{
    const auto row = [&](int i)
    { return map(i, 0) * value[0] + map(i, 1) * value[1] + map(i, 2) * value[2]; };
    return {row(0), row(1), row(2)};
}

/// The mean of a value and its mirror image in a plane. Not collective.
template<class T>
T symmetricPart(const vector& normal, const T& value)
{
    if constexpr (std::is_arithmetic_v<T>)
    {
        return value;
    }
    else
    {
        return (value + transformed<T>(tensor::Identity() - 2 * normal * normal.transpose(), value)) / 2;
    }
}

/// Factors along the axes as factors for a T's components: for a tensor, their products in pairs. Not
/// collective.
template<class T>
T powerByRank(const vector& factors)
{
    if constexpr (std::is_arithmetic_v<T>)
    {
        return 1;
    }
    else if constexpr (VectorValue<T>)
    {
        return factors;
    }
    else if constexpr (SymmTensorValue<T>)
    {
        return asSymmTensor(factors * factors.transpose());
    }
    else
    {
        return factors * factors.transpose();
    }
}

/// Gives the boundary faces their cells' values, mirrored on symmetry patches. Not collective.
template<class T>
void extrapolateBoundary(CellField<T>& field);

/// Collective. Runs `interiorWork`, which must not read ghosts, while they are on their way.
template<class T, class Work>
void updateGhostsDuring(CellField<T>& field, Work interiorWork)
{
    auto pending = field.mesh().ghostPlan().begin(field.values());
    interiorWork();
    pending.end();
    if constexpr (!std::is_arithmetic_v<T>)
    {
        for (const auto& [ghost, rotation] : field.mesh().rotations())
        {
            field[ghost] = transformed(rotation, field[ghost]);
        }
    }
}

} // namespace halocline
