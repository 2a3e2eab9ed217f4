#pragma once

#include <Pstream/shared/Host.hpp>

namespace halocline::detail
{

/// A zeroed block in the segment of each of a communicator's members on this host, which all of them read.
class MemberBlocks
{
public:
    struct Block
    {
        int rank;
        std::byte* data;
    };

    /// Collective.
    MemberBlocks(const Call& call, const Comm& comm, std::size_t bytes);
    MemberBlocks(const MemberBlocks&) = delete;
    MemberBlocks& operator=(const MemberBlocks&) = delete;
    ~MemberBlocks();

    /// Whether every member, on any host, had room. The blocks are of no use otherwise.
    [[nodiscard]] bool complete() const { return complete_; }

    /// In rank order.
    [[nodiscard]] const std::vector<Block>& all() const { return blocks_; }
    [[nodiscard]] std::size_t ownIndex() const { return ownIndex_; }
    [[nodiscard]] const Host& host() const { return *host_; }

private:
    std::shared_ptr<Host> host_;
    Host::Offset own_ = 0;
    std::vector<Block> blocks_;
    std::size_t ownIndex_ = 0;
    bool complete_ = false;
};

/// How many hosts the members are on. They must be within the base.
std::size_t countHosts(const Comm& comm);

} // namespace halocline::detail
