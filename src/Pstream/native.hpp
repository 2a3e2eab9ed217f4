#pragma once

// The bridge to a host program or library that uses MPI itself. Users of this header link MPI.

#include <Pstream/UPstream.hpp>

#include <mpi.h>

namespace halocline::native
{

enum class Ownership : std::uint8_t
{
    borrowed, ///< The host frees it, after the entry has been freed.
    owned     ///< Freeing the entry frees it.
};

/// Makes an entry of an intracommunicator. Messages go on `comm` itself, so the host can receive
/// them. Collective over `comm`; UPstream::init must have been called.
Communicator wrap(MPI_Comm comm, Ownership ownership = Ownership::borrowed,
                  Location where = Location::current());

/// An entry's MPI_Comm, which stays ours. MPI_COMM_NULL on a non-member and before UPstream::init.
MPI_Comm handle(Communicator comm = UPstream::worldComm, Location where = Location::current());

/// An entry's group, which stays ours. Non-members have it too.
MPI_Group group(Communicator comm = UPstream::worldComm, Location where = Location::current());

/// Makes UPstream::worldComm, and so every call that names no communicator, mean a private
/// duplicate of `comm`. Existing entries and exchange plans keep their ranks. Collective over `comm`.
/// Before UPstream::init it starts Pstream on these ranks alone.
void setWorld(MPI_Comm comm, UPstream::threadLevels level = UPstream::threadLevels::funneled,
              Location where = Location::current());

} // namespace halocline::native
