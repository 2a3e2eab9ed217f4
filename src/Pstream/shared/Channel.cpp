#include <Pstream/shared/Channel.hpp>

#include <Pstream/detail/itemLoops.hpp>

#include <algorithm>

namespace halocline::detail
{

Host::Offset Channel::offer(Host& host)
{
    return host.allocateShared(sizeof(Ring), 2);
}

Channel::Channel(std::shared_ptr<Host> host, Host::Offset mine, int baseRank, Host::Offset theirs)
    : host_(std::move(host)), ringBlock_(mine), theirSegment_(host_->segmentOf(baseRank))
{
    std::atomic_thread_fence(std::memory_order_acquire);
    if (mine != 0)
    {
        out_ = reinterpret_cast<Ring*>(host_->ownSegment() + mine);
    }
    if (theirs != 0)
    {
        in_ = reinterpret_cast<Ring*>(host_->segmentOf(baseRank) + theirs);
    }
}

Channel::~Channel()
{
    if (host_->open() && in_ != nullptr)
    {
        Host::leave(reinterpret_cast<std::byte*>(in_));
    }
    if (host_->open() && out_ != nullptr)
    {
        host_->retire(ringBlock_, std::move(allocated_));
    }
}

std::byte* Channel::addressOf(const Block& block) const
{
    return (block.atHome ? host_->ownSegment() : theirSegment_) + block.offset;
}

void Channel::release(Host::Offset block)
{
    host_->release(block);
    std::erase(allocated_, block);
}

/// Gives up a block if none has `capacity`, or if there are too many, as when this rank's messages alone go
/// by MPI. One of the other side's goes home with the message.
void Channel::discardSurplus(std::size_t capacity)
{
    returning_ = 0;
    const auto fits = [&](const Block& block) { return block.capacity >= capacity; };
    if (held_.empty() || (held_.size() <= ringSize && std::ranges::any_of(held_, fits)))
    {
        return;
    }
    const Block oldest = held_.front();
    held_.erase(held_.begin());
    if (oldest.atHome)
    {
        release(oldest.offset);
    }
    else
    {
        returning_ = oldest.offset;
    }
}

Channel::Block Channel::takeBlock(std::size_t capacity)
{
    const auto fits = [&](const Block& block) { return block.capacity >= capacity; };
    if (const auto newest = std::find_if(held_.rbegin(), held_.rend(), fits); newest != held_.rend())
    {
        const Block block = *newest;
        held_.erase(std::next(newest).base());
        return block;
    }
    const Host::Offset offset = host_->allocate(capacity);
    if (offset != 0)
    {
        allocated_.push_back(offset);
    }
    return {offset, capacity, true};
}

std::byte* Channel::reserve(const Envelope& envelope, std::size_t incomingBytes)
{
    described_ = false;
    fetchToOwn(&out_->notices[envelope.number % ringSize]);
    // The block must serve the other side's next message too.
    const std::size_t capacity = std::max<std::size_t>(envelope.bytes, incomingBytes);
    discardSurplus(capacity);
    reserved_ = envelope.number < theyFinished_ + ringSize ? takeBlock(capacity) : Block{};
    if (reserved_.offset != 0)
    {
        return addressOf(reserved_);
    }
    const Header header{envelope, returning_};
    outgoing_ = pooledBuffer(sizeof header + envelope.bytes);
    outgoing_.append(&header, sizeof header);
    outgoing_.resize(sizeof header + envelope.bytes);
    return outgoing_.data() + sizeof header;
}

/// Fills in the message's notice, once, since the other side reads it as soon as it is announced.
Channel::Notice& Channel::describe(const Envelope& envelope)
{
    Notice& notice = out_->notices[envelope.number % ringSize];
    if (!std::exchange(described_, true))
    {
        notice.header = {envelope, returning_};
        notice.block = reserved_;
    }
    return notice;
}

Channel::Block Channel::received(const Notice& notice)
{
    return {notice.block.offset, notice.block.capacity, !notice.block.atHome};
}

void Channel::send(const Route& overflow, const Envelope& envelope)
{
    if (reserved_.offset == 0)
    {
        sendBuffered(overflow, std::move(outgoing_));
        out_->overflowed.store(envelope.number + 1, std::memory_order_release);
        return;
    }
    describe(envelope).stamp.store(envelope.number + 1, std::memory_order_release);
}

void Channel::announce(const Envelope& envelope)
{
    if (reserved_.offset != 0)
    {
        describe(envelope).stamp.store((envelope.number + 1) | unfinished, std::memory_order_release);
    }
}

std::span<const std::byte> Channel::announced(std::uint64_t number) const
{
    const Notice& notice = in_->notices[number % ringSize];
    if ((notice.stamp.load(std::memory_order_acquire) & ~unfinished) != number + 1)
    {
        return {};
    }
    return {addressOf(received(notice)), notice.header.envelope.bytes};
}

const std::byte* Channel::receive(const Route& overflow, const Operation& operation, std::uint64_t number,
                                  Envelope& envelope)
{
    const Notice& notice = in_->notices[number % ringSize];
    const auto posted = [&] { return notice.stamp.load(std::memory_order_acquire) == number + 1; };
    // Messages are sent in order, so once this or a later one has overflowed, this one is in one place or the
    // other.
    host_->await(overflow.call, operation,
                 [&] { return posted() || in_->overflowed.load(std::memory_order_acquire) > number; });
    const bool shared = posted();
    const Header header = shared ? notice.header : receiveOverflow(overflow, number);
    envelope = header.envelope;
    theyFinished_ = std::max(theyFinished_, envelope.finished);
    if (header.returned != 0)
    {
        release(header.returned);
    }
    return shared ? addressOf(held_.emplace_back(received(notice))) : incoming_.data() + sizeof header;
}

Channel::Header Channel::receiveOverflow(const Route& overflow, std::uint64_t number)
{
    Header header{};
    if (auto early = early_.extract(number))
    {
        incoming_ = std::move(early.mapped());
        std::memcpy(&header, incoming_.data(), sizeof header);
        return header;
    }
    for (;;)
    {
        receiveWhole(overflow, incoming_);
        std::memcpy(&header, incoming_.data(), sizeof header);
        if (header.envelope.number == number)
        {
            return header;
        }
        early_[header.envelope.number] = std::move(incoming_);
    }
}

} // namespace halocline::detail
