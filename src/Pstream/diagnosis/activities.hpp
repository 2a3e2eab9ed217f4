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

/// What all ranks must name alike, of the innermost activity that names any. Empty where that ends in '?',
/// since this rank cannot be sure.
std::string_view certainPart();

/// Whether the name holds a field that all ranks know. That of a patch's values may be known on some alone.
bool activityNamesField();

/// Changes whenever an activity begins or ends; 0 outside of them.
std::uint64_t activityNumber();

/// An address in the code that began the innermost activity, or null.
const void* activityOrigin();

} // namespace halocline::detail::diagnosis
