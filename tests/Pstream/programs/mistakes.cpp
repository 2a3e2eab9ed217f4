// Wrong programs on three ranks, each with its corrected twin. test_mistakes.py reads the comments:
// "fails" or "warns", or "checked" or "checkWarns" for the same with HALOCLINE_CHECK=1, and a phrase that
// the report must hold along with the number of the line after the comment.

#include "programs.hpp"

#include <Eigen/Core>

namespace halocline::programs
{
namespace
{

constexpr Communicator world = UPstream::worldComm;

/// Too large for MPI to buffer.
constexpr std::size_t large = 1'000'000;

// Invalid arguments

void rankOutOfRange(bool wrong)
{
    // fails: rank 3 is out of range: worldComm has 3 ranks
    OPstream(Comms::buffered, wrong ? me() + 1 : next()) << 1;
    const IPstream in(Comms::buffered, previous());
}

void negativeTag(bool wrong)
{
    // fails: tag -1 is out of range
    UPstream::probeMessage(Comms::nonBlocking, 0, wrong ? -1 : 1);
}

void staleCommunicator(bool wrong)
{
    const Communicator old = UPstream::dupCommunicator(world);
    UPstream::freeCommunicator(old);
    const UPstream::communicator reused(world, {0, 1});
    int value = 1;
    // fails: and its slot now holds another
    reduce(value, sumOp<int>(), tag, wrong ? old : reused.comm());
}

void sendOnNonMember(bool wrong)
{
    const UPstream::communicator pair(world, {0, 1});
    if (wrong || pair.rank() >= 0)
    {
        // fails: this rank is no member of communicator 2
        OPstream(Comms::buffered, me() % 2, 0, tag, pair) << 1;
        const IPstream in(Comms::buffered, me() % 2, 0, tag, pair);
    }
}

void tagFreedTwice(bool wrong)
{
    const int halo = UPstream::allocateTag("halo");
    for (int i = wrong ? 2 : 1; i > 0; --i)
    {
        // fails: tag 1024 'halo' is not allocated
        UPstream::freeTag("halo", halo);
    }
}

void oneSidedPlan(bool wrong)
{
    std::vector<ExchangePlan::Neighbour> neighbours;
    if (me() == 0 || (me() == 1 && !wrong))
    {
        neighbours.push_back({1 - me(), {0}, {1}});
    }
    // fails: which expects
    const ExchangePlan plan(neighbours);
}

// Leaks

void leakedTag(bool wrong)
{
    // warns: ranks 0-2: tag 1024 'halo'
    const int halo = UPstream::allocateTag("halo");
    if (!wrong)
    {
        UPstream::freeTag("halo", halo);
    }
}

void leakedCommunicator(bool wrong)
{
    // warns: ranks 0-2: communicator 2, made at
    const Communicator copy = UPstream::dupCommunicator(world);
    if (!wrong)
    {
        UPstream::freeCommunicator(copy);
    }
}

void unreceivedMessage(bool wrong)
{
    std::vector<char> data(large);
    if (me() == 1)
    {
        // warns: rank 1: a message of 1000000 bytes to rank 2 with tag 7
        UOPstream::write(Comms::buffered, 2, data.data(), large, 7);
    }
    if (me() == 2 && !wrong)
    {
        UIPstream::read(Comms::buffered, 1, data.data(), large, 7);
    }
}

void unreadBuffers(bool wrong)
{
    // warns: bytes from rank 1 were never read
    PstreamBuffers buffers;
    UOPstream(next(), buffers) << 1;
    buffers.finishedSends();
    if (!wrong || me() != 2)
    {
        require(UIPstream(previous(), buffers).get<int>() == 1);
    }
}

// The life cycle of requests

void leakedRequest(bool wrong)
{
    static int value = 0;
    // warns: ranks 0-2: 1 outstanding request
    UIPstream::read(Comms::nonBlocking, 0, &value, sizeof value);
    if (!wrong)
    {
        UPstream::resetRequests(0);
    }
}

void waitAfterTheListWasCut(bool wrong)
{
    int value = 1;
    label request = -1;
    reduce(value, sumOp<int>(), tag, world, request);
    UPstream::waitRequests(wrong ? 0 : 1);
    // fails: request 0 is out of range: the list has 0 entries
    UPstream::waitRequest(request);
}

void waitBeforeSending(bool wrong)
{
    int value = 0;
    UIPstream::read(Comms::nonBlocking, previous(), &value, sizeof value);
    // checked: waits for the message from rank 2 with tag 1 on worldComm, started at
    UPstream::waitRequests(wrong ? 0 : 1);
    UOPstream::write(Comms::buffered, next(), &tag, sizeof tag);
    UPstream::waitRequests();
}

void waitForAnyOfNone(bool wrong)
{
    UIPstream::read(Comms::nonBlocking, previous(), nullptr, 0);
    UIPstream::read(Comms::nonBlocking, next(), nullptr, 0);
    if (!wrong)
    {
        UOPstream::write(Comms::buffered, next(), nullptr, 0);
    }
    // checked: , or the message from rank 1 with tag 1
    UPstream::waitAnyRequest();
    UPstream::resetRequests(0);
}

// Misused buffers

void truncatedMessage(bool wrong)
{
    std::array<double, 4> data{};
    UOPstream::write(Comms::buffered, next(), &data, sizeof data);
    // fails: is longer than the 4 bytes given for it
    UIPstream::read(Comms::scheduled, previous(), &data, wrong ? data.size() : sizeof data);
}

void sendBufferChanged(bool wrong)
{
    std::array<int, 2> data{};
    // checked: was changed while it was in flight
    UOPstream::write(Comms::nonBlocking, next(), data.data(), sizeof(int));
    UIPstream::read(Comms::scheduled, previous(), &data[1], sizeof(int));
    data[wrong ? 0 : 1] = 5;
    UPstream::waitRequests();
}

void overlappingReceives(bool wrong)
{
    std::array<char, 16> data{};
    UIPstream::read(Comms::nonBlocking, previous(), data.data(), 8);
    // checked: the buffer overlaps that of UIPstream::read
    UIPstream::read(Comms::nonBlocking, next(), &data[wrong ? 7 : 8], 8);
    UPstream::resetRequests(0);
}

void sendFromAReceiveBuffer(bool wrong)
{
    std::array<int, 2> data{};
    UIPstream::read(Comms::nonBlocking, previous(), data.data(), sizeof(int));
    // checked: which is still receiving
    UOPstream::write(Comms::scheduled, next(), &data[wrong ? 0 : 1], sizeof(int));
    UPstream::waitRequests();
}

// Mismatched arguments

void scalarsReadAsLabels(bool wrong)
{
    OPstream(Comms::buffered, next()) << std::vector{1.0, 2.0};
    // fails: wrote list<float64>, which is read as list<int64>
    IPstream in(Comms::buffered, previous());
    require((wrong ? in.get<std::vector<std::int64_t>>().size() : in.get<std::vector<double>>().size()) == 2);
}

void swappedSums(bool wrong)
{
    int few = 1;
    int many = 100;
    // checkWarns: match, but come from different lines
    const auto sumFew = [&] { reduce(few, sumOp<int>()); };
    const auto sumMany = [&] { reduce(many, sumOp<int>()); };
    for (int turn = 0; turn < 4; ++turn)
    {
        turn % 2 == (wrong && me() == 2 ? 1 : 0) ? sumFew() : sumMany();
    }
}

void differentOperators(bool wrong)
{
    double value = 1;
    // checked: rank 2 calls reduce(max of 1 float64)
    (wrong && me() == 2) ? reduce(value, maxOp<double>()) : reduce(value, sumOp<double>());
}

void oneRankDoesNotBlock(bool wrong)
{
    double value = 1;
    Request request;
    // checked: rank 1 calls non-blocking reduce(sum of 1 float64)
    (!wrong || me() == 1) ? reduce(value, sumOp<double>(), tag, world, request)
                          : reduce(value, sumOp<double>());
    request.wait();
    require(value == 3);
}

void differentTypes(bool wrong)
{
    float real = 1;
    int whole = 1;
    // checked: rank 1 calls reduce(sum of 1 int32)
    (wrong && me() == 1) ? reduce(whole, sumOp<int>()) : reduce(real, sumOp<float>());
}

void differentCounts(bool wrong)
{
    std::vector<int> values(wrong ? 3 + me() : 3);
    // checked: rank 1 calls reduce(sum of 4 int32)
    reduce(values, sumOp<int>());
}

void differentLongLists(bool wrong)
{
    std::vector<double> values(wrong && me() == 1 ? 3000 : 2000);
    // fails: entries, but another's has
    reduce(values, sumOp<double>());
}

void differentListsToTheMaster(bool wrong)
{
    std::vector<double> values(wrong && me() == 1 ? 2 : 3);
    // fails: entries, but another's has
    Pstream::listCombineGather(values, plusEqOp<double>());
}

void differentMatrixSizes(bool wrong)
{
    Eigen::VectorXd values = Eigen::VectorXd::Ones(wrong && me() == 1 ? 2 : 5);
    // fails: this rank's list has 5 entries, but another's has 2
    reduce(values, sumOp<Eigen::VectorXd>());
    require(values[4] == 3);
}

void differentRoots(bool wrong)
{
    int value = 1;
    // checked: rank 1 calls broadcast(1 int32, root 1)
    Pstream::broadcast(value, world, wrong ? me() : 1);
}

void differentMembers(bool wrong)
{
    // checked: rank 2 calls allocateCommunicator(ranks 0 2)
    const UPstream::communicator pair(world, {0, wrong && me() == 2 ? 2 : 1});
}

void differentFields(bool wrong)
{
    const ExchangePlan plan({{next(), {0}, {}}, {previous(), {}, {1}}});
    std::array<float, 2> reals{};
    std::array<int, 2> wholes{};
    // checked: exchanges other fields
    plan.exchange(wrong && me() == 1 ? ExchangeField(wholes) : ExchangeField(reals));
}

void differentTags(bool wrong)
{
    const UPstream::scopedTag halo("halo");
    UOPstream::write(Comms::buffered, next(), nullptr, 0, wrong && me() == 0 ? 5 : halo);
    // checked: from rank 0 with tag 1024 'halo' on worldComm; that rank has sent it one with tag 5
    UIPstream::read(Comms::scheduled, previous(), nullptr, 0, halo);
}

void tagsAllocatedInAnotherOrder(bool wrong)
{
    const bool swapped = wrong && me() == 1;
    const UPstream::scopedTag first(swapped ? "U" : "p");
    const UPstream::scopedTag second(swapped ? "p" : "U");
    UOPstream::write(Comms::buffered, next(), nullptr, 0, first);
    // checked: ranks must allocate tags in the same order
    UIPstream::read(Comms::scheduled, previous(), nullptr, 0, first);
}

// The order of calls

void skippedReduction(bool wrong)
{
    int value = 1;
    if (!wrong || me() != 1)
    {
        // checked: rank 1 calls shutdown
        reduce(value, sumOp<int>());
    }
}

void swappedCollectives(bool wrong)
{
    int value = 1;
    Request request;
    for (const bool reduces : {wrong && me() == 0, !(wrong && me() == 0)})
    {
        // checked: rank 1 calls barrier
        reduces ? reduce(value, sumOp<int>(), tag, world, request) : UPstream::barrier();
        request.wait();
    }
}

void shutdownDuringASubCollective(bool wrong)
{
    static const UPstream::communicator copy(UPstream::dupCommunicator(world));
    if (!wrong || me() != 0)
    {
        // checked: ranks 1-2: barrier at
        UPstream::barrier(copy);
    }
}

void crossedCommunicators(bool wrong)
{
    const UPstream::communicator copy(UPstream::dupCommunicator(world));
    for (const bool onCopy : {wrong && me() == 2, !(wrong && me() == 2)})
    {
        // checked: waits for ranks 0-1 to join it on communicator 2
        UPstream::barrier(onCopy ? copy.comm() : world);
    }
}

void bothReceiveFirst(bool wrong)
{
    if (me() == 2)
    {
        // The deadlock of the others must be found while this rank is busy.
        sleepFor(wrong ? 30 : 0);
        return;
    }
    if (!wrong)
    {
        OPstream(Comms::buffered, 1 - me()) << 1;
    }
    // checked: waits for the message from rank 1 with tag 1 on worldComm
    const IPstream in(Comms::buffered, 1 - me());
}

void nobodySends(bool wrong)
{
    if (me() == 2 && !wrong)
    {
        OPstream(Comms::buffered, 0) << 1;
    }
    if (me() == 0)
    {
        // checked: waits for the message from any rank
        const IPstream in(Comms::buffered, UPstream::anySource);
    }
}

void skippedExchange(bool wrong)
{
    const ExchangePlan plan({{next(), {0}, {}}, {previous(), {}, {1}}});
    std::array<double, 2> values{};
    if (!wrong || me() != 0)
    {
        // checked: waits for the message from rank 0 of exchange plan 0
        plan.exchange(values);
    }
    UPstream::barrier();
}

void callFromAnotherThread(bool wrong)
{
    // checked: only the thread that called init may communicate
    const auto meet = [] { UPstream::barrier(); };
    wrong ? std::thread(meet).join() : meet();
}

// Reliance on MPI's buffering

void smallSendsFirst(bool wrong)
{
    int value = 0;
    // checked: MPI only hides that while messages are small
    UOPstream::write(wrong ? Comms::scheduled : Comms::buffered, next(), &tag, sizeof tag);
    UIPstream::read(Comms::scheduled, previous(), &value, sizeof value);
}

void largeSendsFirst(bool wrong)
{
    // checked: waits for the message to rank 0
    OPstream(wrong ? Comms::scheduled : Comms::buffered, next()) << std::string(large, 'x');
    const IPstream in(Comms::scheduled, previous());
}

void waitForASendBeforeABarrier(bool wrong)
{
    UOPstream::write(Comms::nonBlocking, next(), nullptr, 0);
    // checked: waits for the message to rank 1 with tag 1 on worldComm, started at
    UPstream::waitRequests(wrong && me() == 0 ? 0 : 1);
    UPstream::barrier();
    UIPstream::read(Comms::scheduled, previous(), nullptr, 0);
    UPstream::waitRequests();
}

} // namespace

const std::map<std::string, void (*)(bool)>& mistakes()
{
    static const std::map<std::string, void (*)(bool)> all{
        {"rankOutOfRange", rankOutOfRange},
        {"negativeTag", negativeTag},
        {"staleCommunicator", staleCommunicator},
        {"sendOnNonMember", sendOnNonMember},
        {"tagFreedTwice", tagFreedTwice},
        {"oneSidedPlan", oneSidedPlan},
        {"leakedTag", leakedTag},
        {"leakedCommunicator", leakedCommunicator},
        {"unreceivedMessage", unreceivedMessage},
        {"unreadBuffers", unreadBuffers},
        {"leakedRequest", leakedRequest},
        {"waitAfterTheListWasCut", waitAfterTheListWasCut},
        {"waitBeforeSending", waitBeforeSending},
        {"waitForAnyOfNone", waitForAnyOfNone},
        {"truncatedMessage", truncatedMessage},
        {"sendBufferChanged", sendBufferChanged},
        {"overlappingReceives", overlappingReceives},
        {"sendFromAReceiveBuffer", sendFromAReceiveBuffer},
        {"scalarsReadAsLabels", scalarsReadAsLabels},
        {"swappedSums", swappedSums},
        {"differentOperators", differentOperators},
        {"oneRankDoesNotBlock", oneRankDoesNotBlock},
        {"differentTypes", differentTypes},
        {"differentCounts", differentCounts},
        {"differentLongLists", differentLongLists},
        {"differentListsToTheMaster", differentListsToTheMaster},
        {"differentMatrixSizes", differentMatrixSizes},
        {"differentRoots", differentRoots},
        {"differentMembers", differentMembers},
        {"differentFields", differentFields},
        {"differentTags", differentTags},
        {"tagsAllocatedInAnotherOrder", tagsAllocatedInAnotherOrder},
        {"skippedReduction", skippedReduction},
        {"swappedCollectives", swappedCollectives},
        {"shutdownDuringASubCollective", shutdownDuringASubCollective},
        {"crossedCommunicators", crossedCommunicators},
        {"bothReceiveFirst", bothReceiveFirst},
        {"nobodySends", nobodySends},
        {"skippedExchange", skippedExchange},
        {"callFromAnotherThread", callFromAnotherThread},
        {"smallSendsFirst", smallSendsFirst},
        {"largeSendsFirst", largeSendsFirst},
        {"waitForASendBeforeABarrier", waitForASendBeforeABarrier}};
    return all;
}

} // namespace halocline::programs
