// Running an exchange plan.

#include <Pstream/diagnosis/activities.hpp>
#include <Pstream/diagnosis/stack.hpp>
#include <Pstream/exchange/packing.hpp>
#include <Pstream/warning.hpp>

#include <algorithm>
#include <bit>

namespace halocline
{
namespace detail
{
namespace
{

/// With the checker on, a message by MPI ends with the hash of its contents.
std::size_t trailerBytes()
{
    return session().settings.check ? sizeof(Flight::contents) : 0;
}

/// For the checker, a hash of the name of the field that is being worked on, or 0. An expression's name may
/// hold numbers that rightly differ between ranks.
std::uint32_t hashOfSubject()
{
    const std::string_view subject = session().settings.check ? diagnosis::activitySubject() : "";
    return subject.empty() || subject.find('(') != std::string_view::npos
               ? 0
               : static_cast<std::uint32_t>(std::hash<std::string_view>()(subject)) | 1;
}

void requireSameContents(const Flight& flight, const Link& link, std::size_t expected, std::size_t bytes,
                         Contents contents)
{
    if (bytes == expected && contents.types == flight.contents.types) [[likely]]
    {
        if (contents.subject != flight.contents.subject && contents.subject != 0 &&
            flight.contents.subject != 0) [[unlikely]]
        {
            rankWarning(fmt::format("the exchange at {} meets one of another field on rank {}, so each may "
                                    "have got the other's values",
                                    diagnosis::placeOfCall(flight.call.where).text, link.rank));
        }
        return;
    }
    std::string fields;
    for (const ErasedField& field : flight.fields)
    {
        fields += (fields.empty() ? "" : ", ") + nameOfType(field.source.type) +
                  (isReverse(field) ? " in reverse" : "");
    }
    refuse(flight.call, "this rank exchanges {} ({} bytes), but rank {} exchanges other fields ({} bytes)",
           fields, expected, link.rank, bytes);
}

} // namespace

void PlanState::requireOpen(const Call& call) const
{
    if (comm_->closed) [[unlikely]]
    {
        refuse(call, "the plan's communicator has been freed, or Pstream has been shut down");
    }
    if (broken_) [[unlikely]]
    {
        refuse(call, "an exception cut an earlier exchange short, so the plan's ranks are out of step");
    }
}

void PlanState::requireSizes(const Call& call, std::size_t source, std::size_t destination,
                             bool reverse) const
{
    for (const auto& [size, extent] : {std::pair(reverse ? destination : source, sendExtent_),
                                       std::pair(reverse ? source : destination, receiveExtent_)})
    {
        if (size < extent) [[unlikely]]
        {
            refuse(call, "the array has {} elements, but the plan uses index {}", size, extent - 1);
        }
    }
}

Flight& PlanState::board(const Call& call, std::span<const ExchangeField> fields)
{
    const auto idle = std::ranges::find_if(flights_, [](const auto& flight) { return !flight->plan; });
    Flight& flight = idle != flights_.end() ? **idle : *flights_.emplace_back(std::make_unique<Flight>());
    flight.legs.resize(links_.size());
    flight.fields.clear();
    flight.contents = {.subject = hashOfSubject()};
    for (const ExchangeField& given : fields)
    {
        const ErasedField& field = flight.fields.emplace_back(given.field_);
        requireSizes(call, field.source.count, field.destination.count, isReverse(field));
        flight.contents.types = flight.contents.types * 1000003 + std::uint32_t{field.source.type} * 2 +
                                (isReverse(field) ? 1 : 0);
    }
    for (std::size_t i = 0; i < links_.size(); ++i)
    {
        Flight::Leg& leg = flight.legs[i];
        leg.outBytes = 0;
        leg.inBytes = 0;
        for (const ErasedField& field : flight.fields)
        {
            leg.outBytes += readList(links_[i], field).size() * field.source.width;
            leg.inBytes += writeList(links_[i], field).size() * field.source.width;
        }
    }
    flight.call = call;
    flight.number = nextNumber_++;
    flight.exceptions = std::uncaught_exceptions();
    flight.plan = shared_from_this();
    return flight;
}

std::uint64_t PlanState::oldestInFlight() const
{
    std::uint64_t oldest = nextNumber_;
    for (const std::unique_ptr<Flight>& flight : flights_)
    {
        oldest = flight->plan ? std::min(oldest, flight->number) : oldest;
    }
    return oldest;
}

void PlanState::sendShared(Flight& flight, const Link& link, Flight::Leg& leg) const
{
    const Channel::Envelope envelope{flight.number, oldestInFlight(), leg.outBytes,
                                     std::bit_cast<std::uint64_t>(flight.contents)};
    packShared(flight, link, envelope, leg.inBytes);
    link.channel->send({flight.call, *comm_, link.rank, tag_ + 1}, envelope);

    leg.in.operation = {flight.call, *comm_, Operation::Role::receive, link.rank, tag_, nullptr, leg.inBytes};
    if (diagnosis::observing()) [[unlikely]]
    {
        Operation sent(flight.call, *comm_, Operation::Role::send, link.rank, tag_, nullptr, leg.outBytes);
        diagnosis::started(sent);
        diagnosis::finished(sent);
        leg.in.operation.data = landingPlace(flight, link);
        diagnosis::started(leg.in.operation);
    }
}

void PlanState::startMessages(Flight& flight, const Link& link, Flight::Leg& leg) const
{
    const Route route{flight.call, *comm_, link.rank, tag_};
    const std::size_t trailer = trailerBytes();
    std::byte* place = trailer == 0 ? landingPlace(flight, link) : nullptr;
    leg.direct = place != nullptr;
    if (leg.direct)
    {
        startReceive(leg.in, route, place, leg.inBytes, Buffer::users);
    }
    else if (leg.inBytes != 0)
    {
        leg.arrived.resize(leg.inBytes + trailer);
        startReceive(leg.in, route, leg.arrived.data(), leg.arrived.size(), Buffer::ours);
    }
    if (leg.outBytes != 0)
    {
        leg.out.owned.append(&flight.contents, trailer);
        startSend(leg.out, route, leg.out.owned.data(), leg.out.owned.size(), Buffer::ours);
    }
}

Flight& PlanState::begin(std::span<const ExchangeField> fields, Location where)
{
    const Call call{"ExchangePlan::begin", comm_->handle, where};
    const diagnosis::Scope scope(call);
    requireOpen(call);
    Flight& flight = board(call, fields);
    try
    {
        // All is packed before any receive is posted, since a list may send what another overwrites.
        for (std::size_t i = 0; i < links_.size(); ++i)
        {
            Flight::Leg& leg = flight.legs[i];
            if (links_[i].channel)
            {
                sendShared(flight, links_[i], leg);
            }
            else
            {
                leg.out.owned.resize(leg.outBytes);
                packFields(flight, links_[i], leg.out.owned.data(), Stores::cached);
            }
        }
        for (std::size_t i = 0; i < links_.size(); ++i)
        {
            if (!links_[i].channel && links_[i].rank != comm_->rank)
            {
                startMessages(flight, links_[i], flight.legs[i]);
            }
        }
    }
    catch (...)
    {
        giveUp(flight);
        throw;
    }
    return flight;
}

const std::byte* PlanState::arrival(const Call& call, const Flight& flight, const Link& link,
                                    Flight::Leg& leg) const
{
    if (link.channel)
    {
        Channel::Envelope envelope{};
        const std::byte* data = link.channel->receive({call, *comm_, link.rank, tag_ + 1}, leg.in.operation,
                                                      flight.number, envelope);
        if (diagnosis::observing()) [[unlikely]]
        {
            diagnosis::finished(leg.in.operation);
            leg.in.operation.data = nullptr;
        }
        requireSameContents(flight, link, leg.inBytes, envelope.bytes,
                            std::bit_cast<Contents>(envelope.contents));
        return data;
    }
    if (link.rank == comm_->rank)
    {
        return leg.out.owned.data();
    }
    if (leg.inBytes == 0)
    {
        return nullptr;
    }
    wait(leg.in, call);
    const std::size_t trailer = std::min(trailerBytes(), leg.in.received);
    const std::size_t bytes = leg.in.received - trailer;
    Contents contents = flight.contents;
    if (trailer != 0)
    {
        std::memcpy(static_cast<void*>(&contents), leg.arrived.data() + bytes, trailer);
    }
    requireSameContents(flight, link, leg.inBytes, bytes, contents);
    return leg.direct ? nullptr : leg.arrived.data();
}

void PlanState::end(Flight& flight, Location where)
{
    try
    {
        const Call call{"PendingExchange::end", comm_->handle, where};
        const diagnosis::Scope scope(call);
        requireOpen(call);
        for (std::size_t i = 0; i < links_.size(); ++i)
        {
            unpackFields(flight, links_[i], arrival(call, flight, links_[i], flight.legs[i]));
        }
        for (Flight::Leg& leg : flight.legs)
        {
            wait(leg.out, call);
        }
    }
    catch (...)
    {
        giveUp(flight);
        throw;
    }
    const std::shared_ptr<PlanState> last = std::move(flight.plan);
}

void PlanState::giveUp(Flight& flight) noexcept
{
    broken_ = true;
    for (std::size_t i = 0; i < links_.size(); ++i)
    {
        Flight::Leg& leg = flight.legs[i];
        if (links_[i].channel && leg.in.operation.data != nullptr)
        {
            diagnosis::finished(leg.in.operation, true);
        }
        abandon(leg.in);
        abandon(leg.out);
    }
    const std::shared_ptr<PlanState> last = std::move(flight.plan);
}

} // namespace detail

PendingExchange ExchangePlan::start(std::span<const ExchangeField> fields, Location where) const
{
    return state_ && !fields.empty() ? PendingExchange(state_->begin(fields, where)) : PendingExchange();
}

void PendingExchange::end(Location where)
{
    if (detail::Flight* flight = std::exchange(flight_, nullptr))
    {
        flight->plan->end(*flight, where);
    }
}

void PendingExchange::drop() noexcept
{
    if (std::uncaught_exceptions() > flight_->exceptions)
    {
        flight_->plan->giveUp(*flight_);
        return;
    }
    try
    {
        end(flight_->call.where);
    }
    catch (const std::exception& error)
    {
        UPstream::fail(error.what());
    }
}

} // namespace halocline
