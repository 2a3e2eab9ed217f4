#include <Pstream/shared/RollCall.hpp>

#include <algorithm>

namespace halocline::detail
{

std::unique_ptr<RollCall> RollCall::make(const Call& call, const Comm& comm)
{
    if (session().settings.sharedBytes == 0 || countHosts(comm) != 1)
    {
        return nullptr;
    }
    std::unique_ptr<RollCall> rollCall(new RollCall(call, comm));
    return rollCall->blocks_.complete() ? std::move(rollCall) : nullptr;
}

RollCall::Line& RollCall::ownLine() const
{
    return *reinterpret_cast<Line*>(blocks_.all()[blocks_.ownIndex()].data);
}

void RollCall::pass()
{
    ownLine().latestRound.store(++round_, std::memory_order_release);
}

bool RollCall::answer(const Call& call, const Comm& comm, Fingerprint fingerprint)
{
    Answer& mine = ownLine().answers[answered_++ % 2];
    mine.fingerprint = fingerprint;
    mine.round.store(++round_, std::memory_order_relaxed);
    ownLine().latestRound.store(round_, std::memory_order_release);

    bool alike = true;
    for (const auto& [rank, data] : blocks_.all())
    {
        const Line& line = *reinterpret_cast<const Line*>(data);
        blocks_.host().await(call, Operation(call, comm, Operation::Role::collective, rank),
                             [&] { return line.latestRound.load(std::memory_order_acquire) >= round_; });
        const auto* found =
            std::ranges::find_if(line.answers, [&](const Answer& answer)
                                 { return answer.round.load(std::memory_order_relaxed) == round_; });
        if (found == line.answers.end())
        {
            alike = false;
            continue;
        }
        const Fingerprint& theirs = found->fingerprint;
        fingerprint.patch = fingerprint.patch != 0 ? fingerprint.patch : theirs.patch;
        alike = alike && theirs.call == fingerprint.call &&
                (theirs.patch == 0 || theirs.patch == fingerprint.patch);
    }
    return alike;
}

} // namespace halocline::detail
