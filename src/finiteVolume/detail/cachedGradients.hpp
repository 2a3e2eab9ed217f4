#pragma once

#include <fields/VolField.hpp>

namespace halocline::detail
{

/// Collective. `field.updateConditions()`, as an equation begins. As in OpenFOAM, a gradient that
/// fvSolution's `cache` lists is not made again for the boundary values that this changes; except with
/// -reproducible, since a restart would not have it.
template<class T>
void updateConditionsBehindCache(VolField<T>& field);

/// Whether that cache holds a gradient of the field from before that update. Not collective.
template<class T>
bool hasCachedGradient(const VolField<T>& field);

/// Frees the field's kept gradients, for one who knows that it has changed. Not collective.
template<class T>
void forgetGradients(const CellField<T>& field);

} // namespace halocline::detail
