#pragma once

// All that a solver needs of fields and equations, in OpenFOAM's notation.

#include <Pstream/output.hpp>
#include <fields/derivedSums.hpp>
#include <fields/dimensionSets.hpp>
#include <fields/functions.hpp>
#include <fields/reductions.hpp>
#include <fields/subCycle.hpp>
#include <finiteVolume/incompressible.hpp>

namespace halocline
{
namespace detail
{

inline const bool dimensionsAreEnforced = enforceDimensions();

} // namespace detail

/// Collective. gMax with the field's dimensions.
template<class Value, Place Where>
Dimensioned<Value> max(const Field<Value, Where>& field)
{
    return {field.quantity().derived("max(" + field.name() + ')'), gMax(field)};
}

/// Collective. gMin with the field's dimensions.
template<class Value, Place Where>
Dimensioned<Value> min(const Field<Value, Where>& field)
{
    return {field.quantity().derived("min(" + field.name() + ')'), gMin(field)};
}

/// Collective. gSum with the field's dimensions.
template<class Value, Place Where>
Dimensioned<Value> sum(const Field<Value, Where>& field)
{
    return {field.quantity().derived("sum(" + field.name() + ')'), gSum(field)};
}

/// Collective. gAverage with the field's dimensions.
template<class Value, Place Where>
Dimensioned<Value> average(const Field<Value, Where>& field)
{
    return {field.quantity().derived("average(" + field.name() + ')'), gAverage(field)};
}

} // namespace halocline
