#pragma once

#include <Pstream/shared/MemberBlocks.hpp>

namespace halocline::detail
{

/// A collective in brief. Members with equal fingerprints agree on it; those with different ones still may.
struct Fingerprint
{
    std::uint64_t call = 0;

    /// 0 goes with any other.
    std::uint64_t patch = 0;
};

/// Where the members of a communicator on one host show the checker which collective they are in. Each
/// member either answers or passes, once for every collective.
class RollCall
{
public:
    /// Collective. Null unless all members share a window, and have room in it.
    static std::unique_ptr<RollCall> make(const Call& call, const Comm& comm);

    /// Waits for all members. Whether they all answered alike, which is the same for each that answered.
    bool answer(const Call& call, const Comm& comm, Fingerprint fingerprint);

    /// For a collective that may not wait.
    void pass();

private:
    struct Answer
    {
        SharedWord round;
        Fingerprint fingerprint;
    };

    /// One cache line.
    struct Line
    {
        SharedWord latestRound;

        /// Used in turns. To give the answer after next, a member must have seen all others past this one.
        std::array<Answer, 2> answers;
    };

    RollCall(const Call& call, const Comm& comm) : blocks_(call, comm, sizeof(Line)) {}

    [[nodiscard]] Line& ownLine() const;

    MemberBlocks blocks_;
    std::uint64_t round_ = 0;
    std::uint64_t answered_ = 0;
};

} // namespace halocline::detail
