#pragma once

#include <fields/Field.hpp>

// All are collective, give the same bits on every rank, and take scalar or vector values, the
// latter by component.
namespace halocline
{

/// Sums each rank's values exactly, so that the result does not depend on how they are spread.
template<class T>
T gSum(std::span<const T> values, Communicator comm);

/// These run over the owned cells.
template<class T>
T gSum(const CellField<T>& field);

template<class T>
T gAverage(const CellField<T>& field);

/// These take in the boundary values too.
template<class T>
T gMin(const CellField<T>& field);

template<class T>
T gMax(const CellField<T>& field);

} // namespace halocline
