#pragma once

#include <Pstream/ExchangePlan.hpp>
#include <Pstream/exchange/IndexList.hpp>
#include <Pstream/shared/Channel.hpp>

namespace halocline::detail
{

/// All that a plan exchanges with one rank.
struct Link
{
    int rank = 0;
    IndexList send;
    IndexList receive;

    // The flips as positions in `receive`, and as the indices found there.
    std::vector<localIndex> flipPositions;
    std::vector<localIndex> flipIndices;

    /// Null where messages go by MPI, and for this rank itself.
    std::unique_ptr<Channel> channel;
};

/// Hashes that travel with a message, and that both sides should have alike.
struct Contents
{
    /// Of the fields' types and directions.
    std::uint32_t types = 0;

    /// Of the field's name, or 0.
    std::uint32_t subject = 0;
};

/// One exchange from begin() to end(). A plan keeps its flights for reuse.
struct Flight
{
    /// One for each link.
    struct Leg
    {
        Transfer out;
        Transfer in;
        ByteBuffer arrived;
        std::size_t outBytes = 0;
        std::size_t inBytes = 0;

        /// The message is received straight into the destination.
        bool direct = false;
    };

    /// Set while it is in the air, so that the plan outlives it.
    std::shared_ptr<PlanState> plan;
    Call call;
    std::uint64_t number = 0;
    Contents contents;
    int exceptions = 0;
    std::vector<ErasedField> fields;
    std::vector<Leg> legs;
};

class PlanState : public std::enable_shared_from_this<PlanState>
{
public:
    enum class Lists : std::uint8_t
    {
        /// A user's, which may name a rank that does not name this one.
        unchecked,
        matched
    };

    PlanState(const Call& call, std::vector<ExchangePlan::Neighbour> neighbours,
              Lists lists = Lists::unchecked);
    PlanState(const PlanState&) = delete;
    PlanState& operator=(const PlanState&) = delete;
    ~PlanState();

    [[nodiscard]] const std::vector<ExchangePlan::Neighbour>& neighbours() const { return neighbours_; }
    [[nodiscard]] Communicator comm() const { return comm_->handle; }

    [[nodiscard]] std::size_t receiveExtent() const { return receiveExtent_; }

    void carry(const ItemStreaming& items, bool reverse, Location where);
    Flight& begin(std::span<const ExchangeField> fields, Location where);

    // Either may destroy the plan.
    void end(Flight& flight, Location where);
    void giveUp(Flight& flight) noexcept;

private:
    void makeLinks(const Call& call);
    void meetNeighbours(const Call& call, Lists lists);

    void requireOpen(const Call& call) const;
    void requireSizes(const Call& call, std::size_t source, std::size_t destination, bool reverse) const;
    Flight& board(const Call& call, std::span<const ExchangeField> fields);
    [[nodiscard]] std::uint64_t oldestInFlight() const;
    void sendShared(Flight& flight, const Link& link, Flight::Leg& leg) const;
    void startMessages(Flight& flight, const Link& link, Flight::Leg& leg) const;
    const std::byte* arrival(const Call& call, const Flight& flight, const Link& link,
                             Flight::Leg& leg) const;

    std::vector<ExchangePlan::Neighbour> neighbours_;
    std::shared_ptr<Comm> comm_;

    /// Messages that overflow a channel have the next one, and streamed items the one after.
    int tag_ = 0;

    /// In order of rank.
    std::vector<Link> links_;

    // The least sizes of the arrays that the lists index.
    std::size_t sendExtent_ = 0;
    std::size_t receiveExtent_ = 0;

    std::uint64_t nextNumber_ = 0;
    bool broken_ = false;
    std::vector<std::unique_ptr<Flight>> flights_;
};

} // namespace halocline::detail
