// Messages from the one rank of a run without MPI to itself.

#include <Pstream/transport/transfers.hpp>

namespace halocline::detail
{
namespace
{

struct Mailbox
{
    using Address = std::pair<std::uint64_t, int>;

    std::mutex mutex;

    // Equal keys stay in order of insertion. A receive that was cancelled has expired.
    std::multimap<Address, ByteBuffer> messages;
    std::multimap<Address, std::weak_ptr<LocalReceive>> receives;
};

Mailbox& mailbox()
{
    static Mailbox& instance = *new Mailbox;
    return instance;
}

template<class Queue>
auto oldest(Queue& queue, const Route& route)
{
    const auto [first, last] = queue.equal_range({route.comm.id, route.tag});
    return first == last ? queue.end() : first;
}

void deliver(LocalReceive& to, const void* data, std::size_t bytes)
{
    copyBytes(to.data, data, std::min(bytes, to.capacity));
    to.size = bytes;
    to.arrived = true;
}

} // namespace

void sendLocally(const Route& route, const void* data, std::size_t bytes)
{
    Mailbox& box = mailbox();
    const std::lock_guard lock(box.mutex);
    for (auto next = oldest(box.receives, route); next != box.receives.end();
         next = oldest(box.receives, route))
    {
        if (const std::shared_ptr<LocalReceive> posted = box.receives.extract(next).mapped().lock())
        {
            deliver(*posted, data, bytes);
            return;
        }
    }
    box.messages.emplace(Mailbox::Address(route.comm.id, route.tag), ByteBuffer())
        ->second.append(data, bytes);
}

std::shared_ptr<LocalReceive> receiveLocally(const Route& route, void* data, std::size_t bytes)
{
    Mailbox& box = mailbox();
    const std::lock_guard lock(box.mutex);
    auto posted = std::make_shared<LocalReceive>(LocalReceive{data, bytes});
    if (const auto message = oldest(box.messages, route); message != box.messages.end())
    {
        deliver(*posted, message->second.data(), message->second.size());
        box.messages.erase(message);
        return posted;
    }
    for (auto next = oldest(box.receives, route); next != box.receives.end() && next->second.expired();
         next = oldest(box.receives, route))
    {
        box.receives.erase(next);
    }
    box.receives.emplace(Mailbox::Address(route.comm.id, route.tag), posted);
    return posted;
}

std::int64_t probeLocally(const Route& route)
{
    Mailbox& box = mailbox();
    const std::lock_guard lock(box.mutex);
    const auto message = oldest(box.messages, route);
    return message == box.messages.end() ? -1 : static_cast<std::int64_t>(message->second.size());
}

} // namespace halocline::detail
