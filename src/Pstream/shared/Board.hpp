#pragma once

#include <Pstream/shared/MemberBlocks.hpp>

namespace halocline::detail
{

/// A reduction in the terms of both transports.
struct Reducer
{
    MPI_Datatype type;
    MPI_Op op;
    std::size_t width;
    void (*fold)(void* to, const void* from, std::size_t count);

    /// Tells one type and operator from another.
    std::uint16_t kind;
};

/// A communicator's small reductions through shared memory. Each member posts its value in its own
/// segment, and all fold the posts in rank order. Across hosts, and where a host has many ranks, the
/// first of each host folds, reduces with the other first ranks by MPI, and posts the result.
class Board
{
public:
    static constexpr std::size_t mostBytes = 4096 - 16;

    /// Collective. Null if no two members share a window, or if any has no room in it.
    static std::unique_ptr<Board> make(const Call& call, const Comm& comm);

    Board(const Board&) = delete;
    Board& operator=(const Board&) = delete;
    ~Board();

    [[nodiscard]] bool spansHosts() const { return spansHosts_; }

    /// Collective. With a count of 0 it is a barrier.
    void allReduce(const Call& call, const Comm& comm, void* data, std::size_t count, const Reducer& reducer);

    /// Posts the value of the coming allReduce ahead of the checker's roll call, so that the two take one
    /// wait. If the checker throws in between, the post is taken back before this rank's next roll call.
    class EarlyPost
    {
    public:
        EarlyPost(Board& board, const void* data, std::size_t count, const Reducer& reducer);
        EarlyPost(const EarlyPost&) = delete;
        EarlyPost& operator=(const EarlyPost&) = delete;
        ~EarlyPost();

    private:
        Board& board_;
    };

private:
    /// What a post holds. Comparing it costs nothing, so mismatches are caught without the checker.
    struct Label
    {
        std::uint32_t bytes;
        std::uint32_t kind;

        bool operator==(const Label&) const = default;
    };

    /// A small value shares the cache line of the flag that announces it.
    struct Post
    {
        SharedWord round;
        Label label;
        std::array<std::byte, mostBytes> value;
    };

    using Member = MemberBlocks::Block;

    /// Rounds alternate between two posts: nobody can be two rounds ahead of a reader.
    Board(const Call& call, const Comm& comm) : blocks_(call, comm, 2 * sizeof(Post)) {}

    static Label labelOf(std::size_t count, const Reducer& reducer);
    [[nodiscard]] Post& postOf(const Member& member) const;
    [[nodiscard]] Post& ownPost() const;
    void beginRound(const void* data, Label label);
    void post(const void* data, Label label) const;
    const std::byte* read(const Call& call, const Comm& comm, const Member& member, Label label) const;

    MemberBlocks blocks_;
    bool spansHosts_ = false;
    bool throughLeader_ = false;
    MPI_Comm leaders_ = MPI_COMM_NULL;
    std::uint64_t round_ = 0;
    bool postedEarly_ = false;
};

} // namespace halocline::detail
