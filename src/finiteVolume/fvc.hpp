#pragma once

#include <fields/VolField.hpp>
#include <fields/algebra.hpp>
#include <finiteVolume/Schemes.hpp>

/// Explicit operators, with the schemes of system/fvSchemes. All are collective. T is scalar or vector.
/// `term` is the entry to use in that file, where the usual one, such as grad(p), is not wanted.
namespace halocline::fvc
{

template<class T>
FaceField<T> interpolate(const CellField<T>& field);

/// The volume flux of a velocity through each face.
FaceField<scalar> flux(const CellField<vector>& velocity);

template<class T>
CellField<Gradient<T>> grad(const CellField<T>& field, const std::string& term = {});

/// The gradient normal to each face.
template<class T>
FaceField<T> snGrad(const CellField<T>& field);

/// The net outflow of each cell over its volume.
template<class T>
CellField<T> div(const FaceField<T>& flux);

/// The divergence of a vector or a tensor field.
CellField<scalar> div(const CellField<vector>& field, const std::string& term = {});
CellField<vector> div(const CellField<tensor>& field, const std::string& term = {});

template<class T>
CellField<T> div(const FaceField<scalar>& flux, const CellField<T>& field);

/// The mean over each cell's faces, weighted by area.
CellField<scalar> average(const CellField<scalar>& field);

/// The velocity that best fits the fluxes through each cell's faces.
CellField<vector> reconstruct(const FaceField<scalar>& flux);

/// Keeps the old flux, rather than the interpolated old velocity, in the time derivative on faces.
/// Without it pressure and velocity come apart at small time steps (Choi 1999).
FaceField<scalar> ddtCorr(const volVectorField& U, const surfaceScalarField& phi);

/// The mesh's face areas.
FaceField<scalar> magSf(const FvMesh& mesh);

} // namespace halocline::fvc
