#pragma once

#include <core/Types.hpp>

#include <cstddef>

namespace halocline::detail
{

/// Positions in a list: those that `listed` names or, where it is null, a run from `first`.
struct Places
{
    const localIndex* listed = nullptr;
    std::size_t first = 0;
    std::size_t size = 0;

    /// If not 0, the listed positions rise by this much each, as on a side of a structured block, and a loop
    /// need not read them.
    std::size_t step = 0;

    std::size_t operator[](std::size_t i) const
    {
        return listed != nullptr ? static_cast<std::size_t>(listed[first + i]) : first + i;
    }
};

} // namespace halocline::detail
