#pragma once

// Between a flight's fields and its messages for one link.

#include <Pstream/exchange/PlanState.hpp>

namespace halocline::detail
{

inline bool isReverse(const ErasedField& field)
{
    return field.combine != nullptr;
}

inline const IndexList& readList(const Link& link, const ErasedField& field)
{
    return isReverse(field) ? link.receive : link.send;
}

inline const IndexList& writeList(const Link& link, const ErasedField& field)
{
    return isReverse(field) ? link.send : link.receive;
}

void packFields(const Flight& flight, const Link& link, std::byte* packed, Stores stores);

/// Packs into a place that it reserves in the link's channel.
void packShared(const Flight& flight, const Link& link, const Channel::Envelope& envelope,
                std::size_t incomingBytes);

/// `packed` is null if the values are in place already.
void unpackFields(const Flight& flight, const Link& link, const std::byte* packed);

/// Where a message belongs as it is, or null if it must be unpacked.
std::byte* landingPlace(const Flight& flight, const Link& link);

} // namespace halocline::detail
