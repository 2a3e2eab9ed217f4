#include <Pstream/shared/Channel.hpp>

namespace halocline::detail
{

Host::Offset Channel::offer(Host& host)
{
    return host.allocateShared(sizeof(Ring), 2);
}

Channel::Channel(std::shared_ptr<Host> host, Host::Offset mine, int baseRank, Host::Offset theirs)
    : host_(std::move(host)), block_(mine), theirSegment_(host_->segmentOf(baseRank))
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
        std::vector<Host::Offset> blocks;
        blocks.reserve(parking_.size());
        for (const Parking& place : parking_)
        {
            blocks.push_back(place.block);
        }
        host_->retire(block_, std::move(blocks));
    }
}

Host::Offset Channel::park(const Envelope& envelope)
{
    auto tooSmall = parking_.end();
    for (auto place = parking_.begin(); place != parking_.end(); ++place)
    {
        if (place->stamp <= theyFinished_)
        {
            if (place->capacity >= envelope.bytes)
            {
                place->stamp = envelope.number + 1;
                return place->block;
            }
            tooSmall = place;
        }
    }
    if (tooSmall != parking_.end())
    {
        host_->release(tooSmall->block);
        parking_.erase(tooSmall);
    }
    const Host::Offset block = host_->allocate(envelope.bytes);
    if (block != 0)
    {
        parking_.push_back({block, envelope.bytes, envelope.number + 1});
    }
    return block;
}

std::byte* Channel::reserve(const Envelope& envelope)
{
    reserved_ = 0;
    if (envelope.number < theyFinished_ + ringSize)
    {
        // An empty message only needs some place that is not 0.
        reserved_ = envelope.bytes == 0 ? block_ : park(envelope);
    }
    if (reserved_ != 0)
    {
        return host_->ownSegment() + reserved_;
    }
    outgoing_ = pooledBuffer(sizeof envelope + envelope.bytes);
    outgoing_.append(&envelope, sizeof envelope);
    outgoing_.resize(sizeof envelope + envelope.bytes);
    return outgoing_.data() + sizeof envelope;
}

void Channel::send(const Route& overflow, const Envelope& envelope)
{
    if (reserved_ == 0)
    {
        sendBuffered(overflow, std::move(outgoing_));
        out_->overflowed.store(envelope.number + 1, std::memory_order_release);
        return;
    }
    Notice& notice = out_->notices[envelope.number % ringSize];
    notice.envelope = envelope;
    notice.data = reserved_;
    notice.stamp.store(envelope.number + 1, std::memory_order_release);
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
    const std::byte* data = nullptr;
    if (posted())
    {
        envelope = notice.envelope;
        data = theirSegment_ + notice.data;
    }
    else
    {
        data = receiveOverflow(overflow, number, envelope);
    }
    theyFinished_ = std::max(theyFinished_, envelope.finished);
    return data;
}

const std::byte* Channel::receiveOverflow(const Route& overflow, std::uint64_t number, Envelope& envelope)
{
    if (auto early = early_.extract(number))
    {
        incoming_ = std::move(early.mapped());
        std::memcpy(&envelope, incoming_.data(), sizeof envelope);
        return incoming_.data() + sizeof envelope;
    }
    for (;;)
    {
        receiveWhole(overflow, incoming_);
        std::memcpy(&envelope, incoming_.data(), sizeof envelope);
        if (envelope.number == number)
        {
            return incoming_.data() + sizeof envelope;
        }
        early_[envelope.number] = std::move(incoming_);
    }
}

} // namespace halocline::detail
