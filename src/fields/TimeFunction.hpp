#pragma once

#include <io/Dictionary.hpp>

#include <vector>

namespace halocline
{

/// A scalar or vector that a case gives as a constant or as a table over time, in any of the spellings
/// `key 1;`, `key constant 1;`, `key table ((0 1) (2 3));` and `key { type table; values (...); }`.
template<class T>
class TimeFunction
{
public:
    TimeFunction(const Dictionary& settings, const std::string& key);

    /// Interpolates linearly. Past its ends a table is clamped, repeated or refused, as `outOfBounds` says.
    T operator()(double time) const;

private:
    std::vector<std::pair<double, T>> rows_;
    std::string outOfBounds_ = "clamp";
    FileLocation location_;
};

} // namespace halocline
