#pragma once

// Stack traces, and finding the user's own line in them.

#include <Pstream/Communicator.hpp>

#include <array>
#include <cstdint>
#include <string>

namespace halocline::detail::diagnosis
{

/// A thread's return addresses, innermost first.
struct Stack
{
    std::array<void*, 64> frames{};
    int size = 0;

    /// After its first call, a signal handler may call it.
    static Stack here();
};

/// Whether a line is in Halocline's libraries or their headers, in the standard library's or in Eigen's.
bool isLibraryFile(std::string_view file);

/// Of the name of the file; 0 if it is one of the library's.
std::uint64_t hashOfUsersFile(Location where);

/// Whether a file is a shared library of Halocline's, of MPI's or of the system's.
bool isLibraryModule(std::string_view path);

/// The user's line that an address returns to, in the words of usersLine(); empty if it is a library's.
std::string usersLineAt(const void* returnAddress);

/// The innermost frame that is the user's: "solver.cpp:31" or, without line tables, "main (solver+0x1a2b)".
/// Empty if there is none.
std::string usersLine(const Stack& stack);

/// A line for each frame, from the one that holds `first` if there is one, down to main.
std::string describeStack(const Stack& stack, const void* first = nullptr);

/// The same to standard error without the heap, and so with mangled names.
void writeBareStack(const Stack& stack, const void* first);

/// Of this thread's return addresses outside the libraries; 0 if there is none. Calls that come from
/// different lines of the user's have different hashes.
std::uint64_t hashOfCallPath();

/// Where a call was made. For one that Halocline makes on the user's behalf, that is the user's line.
struct CallPlace
{
    /// "solver.cpp:31"
    std::string line;

    /// With what it asked for: "solver.cpp:31 (gMax of T)".
    std::string text;

    auto operator<=>(const CallPlace&) const = default;
};

/// Of a call that this thread is in. Equal places have one address, for good.
const CallPlace& placeOfCall(Location where);

/// The same for another thread.
CallPlace placeOfCall(Location where, const Stack& stack, std::string_view activity);

/// Remembers where this thread makes an Error.
void noteError(std::string_view message);

/// A line that says where the Error with this message was made. Empty if that is not known, or if the
/// message says so already.
std::string originOfError(std::string_view message);

/// Prints the rank and a trace when a signal such as SIGSEGV ends the program. Handlers that are there stay.
void reportCrashes();

} // namespace halocline::detail::diagnosis
