#pragma once

#include <Pstream/shared/Host.hpp>
#include <Pstream/shared/StoreChoice.hpp>
#include <Pstream/transport/transfers.hpp>

namespace halocline::detail
{

/// An exchange plan's numbered messages to and from one rank on this host. The sender packs into its
/// own segment and never waits: a message that finds no room there goes by MPI instead.
///
/// Every exchange sends both ways, and each message says how many of the other side's have been
/// read. So buffers are reused with no traffic for acknowledgements.
class Channel
{
public:
    struct Envelope
    {
        std::uint64_t number;

        /// The sender has finished with all messages before this one.
        std::uint64_t finished;
        std::uint64_t bytes;
        std::uint64_t contents;
    };

    /// The block to offer the other side, or 0.
    static Host::Offset offer(Host& host);

    /// Takes over both offers. It is usable if neither is 0.
    Channel(std::shared_ptr<Host> host, Host::Offset mine, int baseRank, Host::Offset theirs);
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    ~Channel();

    [[nodiscard]] bool usable() const { return out_ != nullptr && in_ != nullptr; }

    StoreChoice& stores() { return stores_; }

    /// Where to pack a message before send().
    std::byte* reserve(const Envelope& envelope);
    void send(const Route& overflow, const Envelope& envelope);

    /// Waits for a message. Its bytes stay valid until the next call.
    const std::byte* receive(const Route& overflow, const Operation& operation, std::uint64_t number,
                             Envelope& envelope);

private:
    static constexpr std::size_t ringSize = 16;

    struct alignas(64) Notice
    {
        /// The message's number plus 1, stored last.
        SharedWord stamp;
        Envelope envelope;
        Host::Offset data;
    };

    struct Ring
    {
        std::array<Notice, ringSize> notices;

        /// The stamp of the last message that went by MPI.
        alignas(64) SharedWord overflowed;
    };

    struct Parking
    {
        Host::Offset block;
        std::size_t capacity;

        /// The stamp of the message in it.
        std::uint64_t stamp;
    };

    Host::Offset park(const Envelope& envelope);
    const std::byte* receiveOverflow(const Route& overflow, std::uint64_t number, Envelope& envelope);

    std::shared_ptr<Host> host_;
    Host::Offset block_;
    Ring* out_ = nullptr;
    Ring* in_ = nullptr;
    const std::byte* theirSegment_;
    std::uint64_t theyFinished_ = 0;
    std::vector<Parking> parking_;
    StoreChoice stores_;

    // The message between reserve() and send().
    Host::Offset reserved_ = 0;
    ByteBuffer outgoing_;

    ByteBuffer incoming_;
    std::map<std::uint64_t, ByteBuffer> early_;
};

} // namespace halocline::detail
