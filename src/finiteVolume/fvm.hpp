#pragma once

#include <finiteVolume/FvMatrix.hpp>

namespace halocline
{

/// A constant whose name selects schemes, as nu does in laplacian(nu,U).
struct NamedScalar
{
    std::string name;
    scalar value;
};

/// Implicit terms, with the schemes of system/fvSchemes. T is scalar or vector.
namespace fvm
{

template<class T>
Terms<T> ddt(VolField<T>& psi);

template<class T>
Terms<T> div(const FaceField<scalar>& flux, VolField<T>& psi);

template<class T>
Terms<T> laplacian(const NamedScalar& diffusivity, VolField<T>& psi);

template<class T>
Terms<T> laplacian(const CellField<scalar>& diffusivity, VolField<T>& psi);

/// `rate * psi`.
template<class T>
Terms<T> Sp(const CellField<scalar>& rate, VolField<T>& psi);

/// The same, but explicit where the rate is negative.
template<class T>
Terms<T> SuSp(const CellField<scalar>& rate, VolField<T>& psi);

} // namespace fvm
} // namespace halocline
