#pragma once

#include <io/Dictionary.hpp>

namespace halocline::detail
{

/// Whether an entry of fvOptions is a rotating frame, as OpenFOAM 2.2 and 2.3 gave them.
inline bool isFrameSource(const Entry& entry)
{
    return entry.isDict() && entry.dictionary.getOr<std::string>("type", "") == "MRFSource";
}

} // namespace halocline::detail
