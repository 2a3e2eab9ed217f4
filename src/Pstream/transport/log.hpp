#pragma once

#include <Pstream/output.hpp>

#include <string_view>

// How text leaves the process.
namespace halocline::detail
{

/// Writes in one piece. Only the master's kind may be held back, by a BatchedInfo.
void writeLines(OutputStream::Kind kind, std::string_view lines);

/// Writes what this process holds back.
void writeHeldLines();

/// Waits until any rank has had time to do so unasked. Safe in a signal handler.
void awaitHeldLines();

} // namespace halocline::detail
