#pragma once

#include <Pstream/shared/Host.hpp>
#include <Pstream/shared/StoreChoice.hpp>
#include <Pstream/transport/transfers.hpp>

namespace halocline::detail
{

/// An exchange plan's numbered messages to and from one rank on this host. The sender packs into a block of
/// shared memory and never waits: a message that finds no room goes by MPI instead.
///
/// Every exchange sends both ways, and a block passes to the rank that reads it, which packs its next message
/// there. Its lines are then in that rank's cache already, so each crosses between the cores once for a
/// message and not twice. Nor is there any traffic for acknowledgements.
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

    /// Where to pack a message before send(). The other side's is to have `incomingBytes`.
    std::byte* reserve(const Envelope& envelope, std::size_t incomingBytes);
    void send(const Route& overflow, const Envelope& envelope);

    /// Tells the other side, between reserve() and send(), where the message is being packed.
    void announce(const Envelope& envelope);

    /// Where the other side packs or has packed a message, if it has said so. Good for prefetching alone.
    [[nodiscard]] std::span<const std::byte> announced(std::uint64_t number) const;

    /// Saves announced() the wait for the other core.
    void fetchNotice(std::uint64_t number) const { __builtin_prefetch(&in_->notices[number % ringSize]); }

    /// Waits for a message. Its bytes stay valid until the next receive() or reserve().
    const std::byte* receive(const Route& overflow, const Operation& operation, std::uint64_t number,
                             Envelope& envelope);

private:
    static constexpr std::size_t ringSize = 16;
    static constexpr std::uint64_t unfinished = std::uint64_t{1} << 63;

    struct Block
    {
        /// 0 for no block.
        Host::Offset offset;
        std::uint64_t capacity : 63;

        /// It lies in the segment of the rank that holds it or, in a notice, sends it.
        bool atHome : 1;
    };

    /// What goes with each message: in its notice or, by MPI, before its bytes.
    struct Header
    {
        Envelope envelope;

        /// A block of the receiver's segment that is no longer wanted, or 0.
        Host::Offset returned;
    };

    struct alignas(64) Notice
    {
        /// The message's number plus 1, stored last. The bit `unfinished` is set while it is being packed.
        SharedWord stamp;
        Header header;
        Block block;
    };
    static_assert(sizeof(Notice) == 64);

    struct Ring
    {
        std::array<Notice, ringSize> notices;

        /// The stamp of the last message that went by MPI.
        alignas(64) SharedWord overflowed;
    };

    [[nodiscard]] std::byte* addressOf(const Block& block) const;
    Block takeBlock(std::size_t capacity);
    void discardSurplus(std::size_t capacity);
    Notice& describe(const Envelope& envelope);
    static Block received(const Notice& notice);
    void release(Host::Offset block);

    /// Leaves the message in `incoming_`.
    Header receiveOverflow(const Route& overflow, std::uint64_t number);

    std::shared_ptr<Host> host_;
    Host::Offset ringBlock_;
    Ring* out_ = nullptr;
    Ring* in_ = nullptr;
    std::byte* theirSegment_;
    std::uint64_t theyFinished_ = 0;

    /// The blocks that this rank may write, the last read at the back.
    std::vector<Block> held_;

    /// The blocks in this rank's segment, whoever holds them.
    std::vector<Host::Offset> allocated_;
    StoreChoice stores_;

    // The message between reserve() and send().
    Block reserved_{};
    bool described_ = false;
    Host::Offset returning_ = 0;
    ByteBuffer outgoing_;

    ByteBuffer incoming_;
    std::map<std::uint64_t, ByteBuffer> early_;
};

} // namespace halocline::detail
