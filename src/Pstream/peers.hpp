#pragma once

#include <chrono>
#include <filesystem>
#include <string_view>

namespace halocline
{

/// Joins `replicas` processes that were started separately, with no mpirun over them, and makes them
/// UPstream::worldComm. One has the role "server" and becomes rank 0; the others have the role "client".
/// They find each other through the file at `path`, whose folder all must be able to write.
/// Call it in place of UPstream::init, before MPI has started, and end with UPstream::shutdown.
/// Collective. Throws if the others have not all appeared within `limit`. If one dies later, all end.
void setupPeers(int replicas, std::string_view role, const std::filesystem::path& path,
                std::chrono::duration<double> limit = std::chrono::seconds(60));

} // namespace halocline
