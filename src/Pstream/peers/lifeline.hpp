#pragma once

#include <filesystem>

namespace halocline::detail
{

/// Makes this process end if another of the world dies, which no launcher will do for peers. Collective.
/// Each holds a lock on a file beside `path` while it lives, and waits for the lock of the next in a ring.
void watchPeers(const std::filesystem::path& path);

} // namespace halocline::detail
