#pragma once

#include <io/FoamFile.hpp>
#include <io/detail/Scanner.hpp>

namespace halocline::detail
{

/// Reads `N(...)`, `(...)` or `N{...}`. If the list uses macros or directives, which only the dictionary
/// parser can resolve, it returns nothing and leaves the scanner where it was.
std::optional<NumberList> readPlainList(Scanner& scanner, ItemType type, Lists lists);

/// The same, for a place where macros are an error.
NumberList readList(Scanner& scanner, ItemType type, Lists lists);

/// The rows [begin, end) of a list of label lists; -1 stands for the last row's end.
LabelRows readRows(Scanner& scanner, globalLabel begin, globalLabel end);

/// The same for a list of offsets that is followed by a list of labels.
LabelRows readCompactRows(Scanner& scanner, globalLabel begin, globalLabel end);

} // namespace halocline::detail
