#pragma once

#include <fields/functions.hpp>
#include <fields/reductions.hpp>

// Exact sums of a function of each value. All are collective. On a field they run over what gSum does.
namespace halocline
{
namespace detail
{

template<class List, class Function>
scalar gSumOf(const List& values, const Function& function, Communicator comm)
{
    Array<scalar> terms(std::ranges::size(values));
    std::ranges::transform(values, terms.begin(), function);
    return gSum(terms, comm);
}

} // namespace detail

/// Of the magnitudes.
template<ValueList List>
scalar gSumMag(const List& values, Communicator comm = UPstream::worldComm)
{
    return detail::gSumOf(values, [](const auto& value) { return mag(value); }, comm);
}

/// Of the magnitudes.
template<class T, Place Where>
scalar gSumMag(const Field<T, Where>& field)
{
    return gSum(mag(field));
}

/// Of the squares of scalars.
inline scalar gSumSqr(std::span<const scalar> values, Communicator comm = UPstream::worldComm)
{
    return detail::gSumOf(values, [](scalar value) { return value * value; }, comm);
}

/// Of the squares of scalars.
template<Place Where>
scalar gSumSqr(const Field<scalar, Where>& field)
{
    return gSum(sqr(field));
}

} // namespace halocline
