#pragma once

#include <fields/transforms.hpp>

namespace halocline
{

/// A gradient that several may be reading.
template<class T>
using SharedGradient = std::shared_ptr<const CellField<Gradient<T>>>;

/// Whether the caller reads a result's ghosts, as a loop over faces does.
enum class Ghosts
{
    needed, ///< They are exchanged
    unread  ///< They may be out of date
};

namespace fvc
{

/// Collective. fvc::grad without a copy. The gradient of a field that its mesh knows is computed once for
/// each version of the field and each scheme.
template<class T>
SharedGradient<T> sharedGrad(const CellField<T>& field, const std::string& term = {},
                             Ghosts ghosts = Ghosts::needed);

/// Not collective. Says that these fields' gradients may be asked for before the fields change. Those that
/// were after the last such call are worked out together, which reads the mesh once. No result depends on it.
void prepareGrads(const CellField<vector>& U, std::initializer_list<const CellField<scalar>*> scalars);

/// fvc::div of a flux. Where the ghosts are unread, it is 0 in them and on the boundary, and is not
/// collective.
CellField<scalar> div(const FaceField<scalar>& flux, Ghosts ghosts);

} // namespace fvc
} // namespace halocline
