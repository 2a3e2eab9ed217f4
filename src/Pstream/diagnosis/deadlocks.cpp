// Deadlock detection with no coordinator, since any one rank may be busy.
//
// A rank that has waited for a while asks the others what they wait for. Only ranks that are waiting
// answer. Those that give the same wait in two rounds were all waiting at one moment between the
// rounds, and their ledgers show what each had started by then. Ranks that can go on are struck off
// until none is left or a deadlock remains (the graph reduction of Bracha and Toueg, Distributed
// Computing 2, 1987). Time only decides when to look, never what is found.

#include <Pstream/diagnosis/parts.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace halocline::detail::diagnosis
{
namespace
{

// In seconds.
constexpr double waitBeforeAnswering = 0.1;
constexpr double waitBeforeAsking = 0.4;
constexpr double roundLength = 0.3;
constexpr double pollPeriod = 0.005;

/// For how long the report of a deadlock waits for ranks that are on their way into it, or slow to answer.
constexpr int roundsForLatecomers = 6;

/// One way for a wait to end.
struct Need
{
    Operation::Role role = Operation::Role::collective;
    std::uint64_t commId = 0;
    int tag = 0;

    /// Ranks in the base, each with the count that its ledger must reach.
    std::vector<std::pair<int, std::uint64_t>> peers;
    std::string text;
};

void serialise(auto& archive, Need& need)
{
    archive(need.role, need.commId, need.tag, need.peers, need.text);
}

struct Answer
{
    /// The asker's round in which it put the question.
    std::uint64_t round = 0;
    std::uint64_t epoch = 0;
    std::string call;
    std::vector<Need> needs;
    Ledger ledger;
    NamedTags tags;
};

void serialise(auto& archive, Answer& answer)
{
    archive(answer.round, answer.epoch, answer.call, answer.needs, answer.ledger, answer.tags);
}

using Answers = std::map<int, Answer>;

template<class Counts, class Key>
std::uint64_t countIn(const Counts& counts, const Key& key)
{
    const auto found = counts.find(key);
    return found == counts.end() ? 0 : found->second;
}

Need needOf(const Operation& operation, const Ledger& ledger)
{
    using enum Operation::Role;
    Need need{operation.role, operation.commId, operation.tag, {}, describe(operation)};
    // Nothing is known of processes that joined later, so a wait that involves them has no peers.
    std::vector<int> peers;
    for (const std::shared_ptr<Comm>& comm : openComms())
    {
        if (comm->id == operation.commId && comm->withinBase())
        {
            peers = operation.role == collective || operation.peer < 0 ? comm->baseRanks
                                                                       : std::vector{operation.basePeer};
        }
    }
    for (const int peer : peers)
    {
        std::uint64_t count = operation.ordinal;
        if (operation.role == probe)
        {
            count = countIn(ledger.receives, Lane(operation.commId, peer, operation.tag)) + 1;
        }
        else if (operation.role == collective && count == 0)
        {
            count = countIn(ledger.collectives, operation.commId);
        }
        need.peers.emplace_back(peer, count);
    }
    if (operation.role == collective)
    {
        need.text = detail::describe(operation.call.comm);
    }
    if (operation.ordinal != 0 && operation.role != collective && operation.tag < reserved(0) &&
        !isLibraryFile(operation.call.where.file_name()))
    {
        need.text += ", started at " + detail::describe(operation.call.where);
    }
    return need;
}

Answer ownAnswer(const Call& call, std::span<const Operation> operations, std::uint64_t epoch,
                 std::uint64_t round)
{
    const CallPlace& place = placeOfCall(call.where);
    Answer answer{round, epoch,        fmt::format("{} at {}", call.name, place.text),
                  {},    copyLedger(), copyNamedTags()};
    for (const Operation& operation : operations)
    {
        std::string& text = answer.needs.emplace_back(needOf(operation, answer.ledger)).text;
        if (const std::string same = ", started at " + place.line; text.ends_with(same))
        {
            text.resize(text.size() - same.size());
        }
    }
    return answer;
}

/// The stuck ranks that have yet to do their part for `need`; empty if it can be met.
std::vector<int> blockers(int rank, const Need& need, const Answers& stuck)
{
    using enum Operation::Role;
    std::vector<int> ranks;
    for (const auto& [peer, count] : need.peers)
    {
        const auto other = stuck.find(peer);
        if (other == stuck.end())
        {
            continue;
        }
        const Ledger& ledger = other->second.ledger;
        const Lane lane(need.commId, rank, need.tag);
        const std::uint64_t reached = need.role == collective ? countIn(ledger.collectives, need.commId)
                                      : need.role == send     ? countIn(ledger.receives, lane)
                                                              : countIn(ledger.sends, lane);
        if (reached < count)
        {
            ranks.push_back(peer);
        }
    }
    // A collective needs every peer; a message from any source needs just one.
    if (need.role != collective && ranks.size() < need.peers.size())
    {
        ranks.clear();
    }
    std::ranges::sort(ranks);
    return ranks;
}

void strikeOffThoseThatCanGoOn(Answers& stuck)
{
    const auto canGoOn = [&](const auto& entry)
    {
        return std::ranges::any_of(entry.second.needs, [&](const Need& need)
                                   { return blockers(entry.first, need, stuck).empty(); });
    };
    while (std::erase_if(stuck, canGoOn) != 0)
    {
    }
}

/// What the blocking rank has sent that nobody has asked for, which is often the mistake.
std::string unaskedFor(int rank, const Need& need, const Answers& stuck)
{
    const bool receives = need.role == Operation::Role::receive || need.role == Operation::Role::probe;
    if (!receives || need.peers.size() != 1)
    {
        return {};
    }
    const int peer = need.peers.front().first;
    for (const auto& [lane, count] : stuck.at(peer).ledger.sends)
    {
        const auto& [commId, to, tag] = lane;
        if (to == rank && count > countIn(stuck.at(rank).ledger.receives, Lane(commId, peer, tag)))
        {
            return fmt::format("; that rank has sent it one {}{}", describeTag(tag),
                               commId == need.commId ? "" : " on another communicator");
        }
    }
    return {};
}

std::string deadlockReport(const Answers& stuck)
{
    std::vector<std::vector<std::string>> lines(session().baseSize);
    std::map<int, NamedTags> tags;
    bool sending = false;
    for (const auto& [rank, answer] : stuck)
    {
        std::string awaited;
        for (const Need& need : answer.needs)
        {
            awaited += awaited.empty() ? "" : ", or ";
            awaited += need.role == Operation::Role::collective
                           ? fmt::format("{} to join it on {}", describeRanks(blockers(rank, need, stuck)),
                                         need.text)
                           : need.text + unaskedFor(rank, need, stuck);
            sending = sending || need.role == Operation::Role::send;
        }
        lines[rank].push_back(fmt::format("{} waits for {}", answer.call, awaited));
        tags[rank] = answer.tags;
    }
    std::string report = "deadlock:\n" + groupByRanks(lines);
    if (sending)
    {
        report += "A scheduled or non-blocking send may wait until its receive has been posted; MPI only "
                  "hides that "
                  "while messages are small. A buffered send never waits.\n";
    }
    const std::string conflict = tagConflict(tags);
    return conflict.empty() ? report : report + "Note: " + conflict + "\n";
}

class Inquiry
{
public:
    void poll(const Call& call, std::span<const Operation> operations, std::uint64_t epoch, double waited)
    {
        const double time = now();
        if (time - lastPoll_ < pollPeriod)
        {
            return;
        }
        lastPoll_ = time;
        const int me = session().baseRank;
        std::string text;
        for (int from = receiveNote(queryTag, text); from >= 0; from = receiveNote(queryTag, text))
        {
            sendNote(from, answerTag,
                     encode(ownAnswer(call, operations, epoch, decode<std::uint64_t>(text))));
            // A lower rank is looking already, and will find whatever we would.
            quietUntil_ = from < me ? time + 3 * roundLength : quietUntil_;
        }
        for (int from = receiveNote(answerTag, text); from >= 0; from = receiveNote(answerTag, text))
        {
            asked_.erase(from);
            latest_[from] = decode<Answer>(text);
        }
        const double stagger = 0.05 * std::log2(1.0 + me);
        if (waited > waitBeforeAsking + stagger && time > quietUntil_)
        {
            judge();
            ask();
            latest_[me] = ownAnswer(call, operations, epoch, round_);
            quietUntil_ = time + roundLength;
        }
    }

private:
    /// Answers count if they repeat one that had arrived before their question was put.
    void judge()
    {
        Answers stuck;
        for (const auto& [rank, answer] : latest_)
        {
            const auto before = earlier_.find(rank);
            if (answer.round == round_ && before != earlier_.end() && before->second == answer.epoch)
            {
                stuck.emplace(rank, answer);
            }
        }
        strikeOffThoseThatCanGoOn(stuck);
        if (!stuck.empty() &&
            (std::ssize(stuck) == session().baseSize || ++roundsStuck_ > roundsForLatecomers))
        {
            UPstream::fail(deadlockReport(stuck));
        }
    }

    void ask()
    {
        for (const auto& [rank, answer] : latest_)
        {
            earlier_[rank] = answer.epoch;
        }
        latest_.clear();
        ++round_;
        for (int rank = 0; rank < session().baseSize; ++rank)
        {
            // A busy rank gets one question, however long it takes.
            if (rank != session().baseRank && asked_.insert(rank).second)
            {
                sendNote(rank, queryTag, encode(round_));
            }
        }
    }

    double lastPoll_ = 0;
    double quietUntil_ = 0;
    std::uint64_t round_ = 0;
    int roundsStuck_ = 0;
    std::set<int> asked_;
    Answers latest_;
    std::map<int, std::uint64_t> earlier_;
};

} // namespace

void lookForDeadlock(const Call& call, std::span<const Operation> operations, std::uint64_t epoch,
                     double waited)
{
    // Where other threads may communicate, one of them could yet end the wait.
    if (waited > waitBeforeAnswering && !UPstream::haveThreads())
    {
        static Inquiry& inquiry = *new Inquiry;
        inquiry.poll(call, operations, epoch, waited);
    }
}

} // namespace halocline::detail::diagnosis
