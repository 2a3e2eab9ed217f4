#pragma once

// What the calling thread's Activity objects say.

#include <cstdint>
#include <string>
#include <string_view>

namespace halocline::detail::diagnosis
{

/// The outermost activity, which the user's code began: "gMax of T on inlet". Empty if there is none.
std::string_view activityName();

/// What the outermost activity is done to: "T".
std::string_view activitySubject();

/// What all ranks must name alike, of the innermost activity that names any. It ends in '?' where
/// this rank cannot be sure.
std::string_view activityPart();

/// Changes whenever an activity begins or ends; 0 outside of them.
std::uint64_t activityNumber();

/// An address in the code that began the innermost activity, or null.
const void* activityOrigin();

} // namespace halocline::detail::diagnosis
