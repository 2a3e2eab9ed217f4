#include <Pstream/exchange/packing.hpp>

#include <Pstream/exchange/copies.hpp>

namespace halocline::detail
{
namespace
{

/// Where a message lies as it is, or null if it must be gathered.
const std::byte* takeOffPlace(const Flight& flight, const Link& link)
{
    const ErasedField& field = flight.fields.front();
    const IndexList& list = readList(link, field);
    const bool whole =
        flight.fields.size() == 1 && list.isRange() && (field.negate == nullptr || !isReverse(field));
    return whole ? field.source.data + list.indices().front() * field.source.width : nullptr;
}

/// Copying a run leaves the way between the cores idle, and unpacking then waits for it. So once the other
/// side has a start on its own message, this one fetches that behind it, at half the pace.
void packOverlapping(const std::byte* run, Channel& channel, const Channel::Envelope& envelope,
                     std::byte* packed)
{
    const std::size_t eighth = envelope.bytes / 8 / cacheLineBytes * cacheLineBytes;
    channel.announce(envelope);
    packRun(run, eighth, packed);
    channel.fetchNotice(envelope.number);
    packRun(run + eighth, eighth, packed + eighth);
    packRunFetching(run + 2 * eighth, envelope.bytes - 2 * eighth, packed + 2 * eighth,
                    channel.announced(envelope.number));
}

} // namespace

void packFields(const Flight& flight, const Link& link, std::byte* packed, Stores stores)
{
    for (const ErasedField& field : flight.fields)
    {
        const IndexList& list = readList(link, field);
        list.pack(field.source.data, field.source.width, packed, stores);
        if (field.negate != nullptr && isReverse(field))
        {
            field.negate(packed, link.flipPositions);
        }
        packed += list.size() * field.source.width;
    }
}

void packShared(const Flight& flight, const Link& link, const Channel::Envelope& envelope,
                std::size_t incomingBytes)
{
    Channel& channel = *link.channel;
    std::byte* const packed = channel.reserve(envelope, incomingBytes);
    const std::byte* const run = worthFetchingAhead(envelope.bytes) ? takeOffPlace(flight, link) : nullptr;
    if (incomingBytes < envelope.bytes / 2)
    {
        // So little comes back that most of the block stays in the reader's cache.
        channel.stores().write(envelope.bytes,
                               [&](Stores stores) { packFields(flight, link, packed, stores); });
    }
    else if (run != nullptr)
    {
        packOverlapping(run, channel, envelope, packed);
    }
    else
    {
        packFields(flight, link, packed, Stores::cached);
    }
}

void unpackFields(const Flight& flight, const Link& link, const std::byte* packed)
{
    std::size_t done = 0;
    for (const ErasedField& field : flight.fields)
    {
        const IndexList& list = writeList(link, field);
        const Elements& values = field.destination;
        if (packed != nullptr && isReverse(field))
        {
            list.combine(packed + done, values.width, values.data, field.combine);
        }
        else if (packed != nullptr)
        {
            list.unpack(packed + done, values.width, values.data);
        }
        if (field.negate != nullptr && !isReverse(field))
        {
            field.negate(values.data, link.flipIndices);
        }
        done += list.size() * values.width;
    }
}

std::byte* landingPlace(const Flight& flight, const Link& link)
{
    const ErasedField& field = flight.fields.front();
    const bool whole = flight.fields.size() == 1 && !isReverse(field) && link.receive.isRange();
    return whole ? field.destination.data + link.receive.indices().front() * field.destination.width
                 : nullptr;
}

} // namespace halocline::detail
