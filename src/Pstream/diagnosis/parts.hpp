#pragma once

// What the diagnosis's parts offer each other.

#include <Pstream/detail/Codec.hpp>
#include <Pstream/diagnosis/seam.hpp>

#include <bit>

namespace halocline::detail::diagnosis
{

/// Seconds on a steady clock.
double now();

/// "rank 3" or "ranks 0-2, 5", from ranks in rising order.
std::string describeRanks(const std::vector<int>& ranks);

/// "with tag 1024 'halo'", or what one of our own tags is for.
std::string describeTag(int tag);

/// Each distinct line once, behind the ranks that have it.
std::string groupByRanks(const std::vector<std::vector<std::string>>& linesOfRank);

template<class T>
std::string encode(const T& value)
{
    ByteBuffer buffer;
    Encoder{buffer}(value);
    return {reinterpret_cast<const char*>(buffer.data()), buffer.size()};
}

template<class T>
T decode(std::string_view text)
{
    T value{};
    Decoder(std::as_bytes(std::span(text)), {"diagnosis", {}, Location::current()}, -1)(value);
    return value;
}

/// A hash of numbers in their order, which all ranks compute alike.
template<class... Numbers>
std::uint64_t mixedHash(std::uint64_t hash, Numbers... numbers)
{
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
    ((hash = (std::rotl(hash, 32) + static_cast<std::uint64_t>(numbers)) * odd), ...);
    return hash;
}

// stalls.cpp

/// What a thread waits for, where the watchdog can read it.
struct WaitRecord
{
    /// Odd during a wait.
    std::atomic<std::uint64_t> epoch = 0;
    std::atomic<const char*> name = "";
    std::atomic<Location> where;
    std::atomic<Communicator> comm;
    std::atomic<Operation::Role> role = Operation::Role::collective;
    std::atomic<int> peer = 0;
    std::atomic<int> tag = 0;
};

WaitRecord& newWaitRecord();
void startWatchdog();
void stopWatchdog();

// leaks.cpp

void reportLeaks(const Call& call, std::vector<std::string> leaks);

// warnComm.cpp

void warnOfCollective(const Call& call, const Comm& comm, const Signature& signature);

// fingerprints.cpp: for each collective, each member calls one of these.

/// Whether all members surely agree on a blocking collective. It waits for them.
bool fingerprintsMatch(const Call& call, const Comm& comm, const Signature& signature);

/// Two hashes, each beside its complement. Joined by bitwise or, they overlap where any ranks differ.
using FingerprintBits = std::array<std::uint64_t, 4>;

/// Does not wait, and matches no other member. `bits` must last until `request` is complete.
void withholdFingerprint(const Call& call, const Comm& comm, FingerprintBits& bits, MPI_Request& request);

// signatures.cpp

/// Calls without values, such as barriers, can be swapped with no harm.
inline bool carriesValues(const Signature& signature)
{
    return signature.reduction != nullptr || signature.type != 0;
}

/// "reduce(sum of 3 float64)"
std::string describe(const Call& call, const Signature& signature);
std::shared_ptr<Comparison> compare(const Call& call, const Comm& comm, const Signature& signature);
void startComparing();
void stopComparing();

// ledger.cpp

/// A communicator's id, a peer's rank in the base, and a tag.
using Lane = std::tuple<std::uint64_t, int, int>;

/// What this rank has started so far.
struct Ledger
{
    std::map<Lane, std::uint64_t> sends;
    std::map<Lane, std::uint64_t> receives;
    std::map<std::uint64_t, std::uint64_t> collectives;
};

void serialise(auto& archive, Ledger& ledger)
{
    archive(ledger.sends, ledger.receives, ledger.collectives);
}

Ledger copyLedger();
void countCollective(const Comm& comm);
void checkStart(Operation& operation);
void checkFinish(const Operation& operation, bool cancelled);

// tagNames.cpp

/// A name that this rank has allocated a tag for.
struct NamedTag
{
    int value = 0;
    std::string place;

    /// A name that is allocated again may rightly change its value.
    bool repeated = false;
};

void serialise(auto& archive, NamedTag& tag)
{
    archive(tag.value, tag.place, tag.repeated);
}

using NamedTags = std::map<std::string, NamedTag>;

NamedTags copyNamedTags();

/// Words the first name to which two ranks give different values; empty if there is none.
std::string tagConflict(const std::map<int, NamedTags>& tagsOfRank);
void announceTagName(const Operation& send);
void checkTagName(const Operation& receive);
void compareAllTagNames(const Call& call);

// deadlocks.cpp

/// Called again and again during the wait that `epoch` names.
void lookForDeadlock(const Call& call, std::span<const Operation> operations, std::uint64_t epoch,
                     double waited);

// notes.cpp: messages on the control communicator, which no other part of the diagnosis sees.

void sendNote(int to, ControlTag tag, std::string text);

/// The sender of a note that has arrived, or -1.
int receiveNote(ControlTag tag, std::string& text);

/// Receives and drops the notes that are still on their way. Collective over the base.
void drainNotes(const Call& call);

} // namespace halocline::detail::diagnosis
