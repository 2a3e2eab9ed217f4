#pragma once

#include <Pstream/RemoteIndex.hpp>
#include <Pstream/detail/itemLoops.hpp>
#include <Pstream/detail/items.hpp>
#include <Pstream/ops.hpp>

#include <memory>

namespace halocline
{
namespace detail
{

class PlanState;
struct Flight;

/// A field with its type erased. Packed values may be unaligned.
struct ErasedField
{
    Elements source;
    Elements destination;
    void (*negate)(std::byte* values, std::span<const localIndex> indices) = nullptr;
    void (*combine)(std::byte* values, Places places, const std::byte* packed) = nullptr;
};

template<class T>
T loadUnaligned(const std::byte* from)
{
    T value;
    std::memcpy(static_cast<void*>(&value), from, sizeof(T));
    return value;
}

template<class T>
void negateAt(std::byte* values, std::span<const localIndex> indices)
{
    for (const localIndex i : indices)
    {
        const T negated = -loadUnaligned<T>(values + i * sizeof(T));
        std::memcpy(values + i * sizeof(T), static_cast<const void*>(&negated), sizeof(T));
    }
}

template<class T, class Op>
void combineAt(std::byte* values, Places places, const std::byte* __restrict packed)
{
    forItemsAt(
        values, places, std::integral_constant<std::size_t, sizeof(T)>(), packed,
        [=](std::size_t i, std::size_t place)
        { combine(Op(), reinterpret_cast<T*>(values)[place], loadUnaligned<T>(packed + i * sizeof(T))); });
}

} // namespace detail

class ExchangeField;

/// @cond
// A list of fields is not itself a field.
template<>
inline constexpr bool detail::isContiguous<ExchangeField> = false;

/// @endcond

/// One field of an exchange, and how it travels. It refers to the values and does not copy them.
class ExchangeField
{
public:
    /// From owners to ghosts within one array.
    template<detail::Block Values>
    ExchangeField(Values&& values) : field_{detail::input(values), detail::output(values)}
    {
    }

    /// The send lists index `source`, and the receive lists `destination`.
    template<detail::Block Source, detail::Block Destination>
    static ExchangeField between(const Source& source, Destination&& destination)
    {
        static_assert(std::is_same_v<detail::ElementOf<Source>, detail::ElementOf<Destination>>);
        ExchangeField result(destination);
        result.field_.source = detail::input(source);
        return result;
    }

    /// Changes sign where the plan's `flip` lists say so.
    template<detail::Block Values>
    static ExchangeField flux(Values&& values)
    {
        ExchangeField result(values);
        result.field_.negate = detail::negateAt<detail::ElementOf<Values>>;
        return result;
    }

    /// From ghosts to owners, where an operator without state folds them in, in order of rank.
    template<detail::Block Values, std::default_initializable Op>
    static ExchangeField reverse(Values&& values, const Op& /*op*/)
    {
        ExchangeField result(values);
        result.field_.combine = detail::combineAt<detail::ElementOf<Values>, Op>;
        return result;
    }

    /// The receive lists index `ghosts`, and the send lists `owners`.
    template<detail::Block Ghosts, detail::Block Owners, std::default_initializable Op>
    static ExchangeField reverse(const Ghosts& ghosts, Owners&& owners, const Op& /*op*/)
    {
        ExchangeField result = between(ghosts, owners);
        result.field_.combine = detail::combineAt<detail::ElementOf<Owners>, Op>;
        return result;
    }

    /// As reverse(), with the signs of a flux.
    template<detail::Block Values, std::default_initializable Op>
    static ExchangeField reverseFlux(Values&& values, const Op& op)
    {
        ExchangeField result = reverse(values, op);
        result.field_.negate = detail::negateAt<detail::ElementOf<Values>>;
        return result;
    }

private:
    friend class detail::PlanState;

    detail::ErasedField field_;
};

/// An exchange in flight. Leaving its scope ends it, unless an exception is passing.
class [[nodiscard]] PendingExchange
{
public:
    PendingExchange() = default;

    /// Takes over the exchange.
    PendingExchange(PendingExchange&& other) noexcept : flight_(std::exchange(other.flight_, nullptr)) {}

    /// Ends its own exchange, and takes over the other.
    PendingExchange& operator=(PendingExchange&& other) noexcept
    {
        PendingExchange taken(std::move(other));
        std::swap(flight_, taken.flight_);
        return *this;
    }

    ~PendingExchange()
    {
        if (flight_ != nullptr)
        {
            drop();
        }
    }

    /// Waits for the neighbours' values and stores them. A second call does nothing.
    void end(Location where = Location::current());

private:
    friend class ExchangePlan;

    explicit PendingExchange(detail::Flight& flight) : flight_(&flight) {}
    void drop() noexcept;

    detail::Flight* flight_ = nullptr;
};

/// Copies listed entries of arrays between neighbouring ranks, through shared memory where they
/// have it. One plan serves any element type, and allocates only while its buffers grow.
///
/// Every exchange is collective over the plan's neighbours, which must begin a plan's exchanges in
/// the same order; they may end them in any. begin() reads the sources before it returns, and the
/// destinations must be left alone until end() returns. One thread at a time may use a plan.
class ExchangePlan
{
public:
    /// `send[i]` here arrives at `receive[i]` there. The rank may be this one. Entries that name the
    /// same rank are matched in the order in which they are listed.
    struct Neighbour
    {
        int rank = 0;                         ///< In the plan's communicator
        std::vector<localIndex> send = {};    ///< Indices of what goes there
        std::vector<localIndex> receive = {}; ///< Indices for what comes from there

        /// The positions in `receive` at which a flux changes sign.
        std::vector<localIndex> flip = {};
    };

    /// A plan that exchanges nothing.
    ExchangePlan() = default;

    /// Collective over the communicator. Throws if two neighbours disagree on the lengths of their lists.
    explicit ExchangePlan(std::vector<Neighbour> neighbours, Communicator comm = UPstream::worldComm,
                          Location where = Location::current());

    /// Collective. A plan made from one side: the item `wanted[i]` arrives at the index `first + i`.
    /// An item may be wanted twice, or from this rank. One whose rank is -1 leaves its place as it is.
    static ExchangePlan fetching(std::span<const RemoteIndex> wanted, localIndex first = 0,
                                 Communicator comm = UPstream::worldComm,
                                 Location where = Location::current());

    /// Collective. Items are numbered rank after rank, and this one has `nOwned`. Its arrays hold those
    /// and then the `wanted` ones. No work or memory grows with the number of ranks.
    static ExchangePlan ghosting(localIndex nOwned, std::span<const globalLabel> wanted,
                                 Communicator comm = UPstream::worldComm,
                                 Location where = Location::current());

    /// Neither moving nor destroying is collective.
    ExchangePlan(ExchangePlan&&) noexcept = default;

    /// Not collective.
    ExchangePlan& operator=(ExchangePlan&&) noexcept = default;
    ~ExchangePlan() = default;

    /// As they were given or found. Not collective.
    [[nodiscard]] const std::vector<Neighbour>& neighbours() const;

    /// The communicator that the ranks refer to. Not collective.
    [[nodiscard]] Communicator comm() const;

    /// The least size of an array that the receive lists index. Not collective.
    [[nodiscard]] std::size_t receiveExtent() const;

    /// Starts filling the ghost entries of `values`.
    template<Contiguous T>
    PendingExchange begin(std::span<T> values, Location where = Location::current()) const
    {
        return begin(ExchangeField(values), where);
    }

    /// Starts an exchange in which the send lists index `source`, and the receive lists `destination`.
    template<detail::Block Source, detail::Block Destination>
    PendingExchange begin(const Source& source, Destination&& destination,
                          Location where = Location::current()) const
    {
        return begin(ExchangeField::between(source, destination), where);
    }

    /// Starts the exchange that `field` describes.
    PendingExchange begin(const ExchangeField& field, Location where = Location::current()) const
    {
        return start({&field, 1}, where);
    }

    /// Several fields in one message: `begin({p, U, ExchangeField::flux(phi)})`.
    PendingExchange begin(std::initializer_list<ExchangeField> fields,
                          Location where = Location::current()) const
    {
        return start(fields, where);
    }

    /// Several fields in one message.
    PendingExchange begin(const std::vector<ExchangeField>& fields,
                          Location where = Location::current()) const
    {
        return start(fields, where);
    }

    /// Starts folding the ghost entries of `values` into their owners.
    template<detail::Block Values, class Op>
    PendingExchange beginReverse(Values&& values, const Op& op, Location where = Location::current()) const
    {
        return begin(ExchangeField::reverse(values, op), where);
    }

    // begin() and end() in one.

    /// One field.
    void exchange(const ExchangeField& field, Location where = Location::current()) const
    {
        begin(field, where).end(where);
    }

    /// Several fields in one message.
    void exchange(std::initializer_list<ExchangeField> fields, Location where = Location::current()) const
    {
        begin(fields, where).end(where);
    }

    /// From one array into another.
    template<detail::Block Source, detail::Block Destination>
    void exchange(const Source& source, Destination&& destination, Location where = Location::current()) const
    {
        begin(source, destination, where).end(where);
    }

    /// From the ghosts into their owners.
    template<detail::Block Values, class Op>
    void reverse(Values&& values, const Op& op, Location where = Location::current()) const
    {
        beginReverse(values, op, where).end(where);
    }

    /// Collective. Folds the entries of one array into their owners in another.
    template<detail::Block Ghosts, detail::Block Owners, class Op>
    void reverse(const Ghosts& ghosts, Owners&& owners, const Op& op,
                 Location where = Location::current()) const
    {
        exchange(ExchangeField::reverse(ghosts, owners, op), where);
    }

    /// Collective. As above, for a list of any streamable type.
    template<detail::StreamedList Values>
        requires(!std::is_same_v<detail::ItemOf<Values>, ExchangeField>)
    void exchange(Values&& values, Location where = Location::current()) const
    {
        exchange(values, values, where);
    }

    /// Collective. As above, for lists of any streamable type.
    template<detail::ItemList Source, detail::StreamedList Destination>
    void exchange(const Source& source, Destination&& destination, Location where = Location::current()) const
    {
        detail::streamItems(
            source, destination.size(), [&](std::size_t i, auto item) { destination[i] = std::move(item); },
            [&](const detail::ItemStreaming& items) { carry(items, false, where); });
    }

    /// Collective. As above, for a list of any streamable type. The operator may have state.
    template<detail::StreamedList Values, class Op>
    void reverse(Values&& values, const Op& op, Location where = Location::current()) const
    {
        const auto fold = [&](std::size_t i, const detail::ItemOf<Values>& item)
        {
            detail::ItemOf<Values> owned = std::move(values[i]);
            detail::combine(op, owned, item);
            values[i] = std::move(owned);
        };
        detail::streamItems(values, values.size(), fold,
                            [&](const detail::ItemStreaming& items) { carry(items, true, where); });
    }

    /// Collective. What the receive lists get from `source`, in a new list of receiveExtent() items.
    template<detail::ItemList Source>
    [[nodiscard]] std::vector<detail::ItemOf<Source>> fetch(const Source& source,
                                                            Location where = Location::current()) const
    {
        std::vector<detail::ItemOf<Source>> fetched(receiveExtent());
        exchange(source, fetched, where);
        return fetched;
    }

    /// Collective. The same for the rows of a RowList. Rows that no list names are empty.
    template<detail::Rowed Rows>
    [[nodiscard]] Rows fetch(const Rows& source, Location where = Location::current()) const
    {
        return detail::streamRows(
            source, receiveExtent(), [&](auto from, auto to) { exchange(from, to, where); },
            [&](const detail::ItemStreaming& items) { carry(items, false, where); });
    }

private:
    void carry(const detail::ItemStreaming& items, bool reverse, Location where) const;
    PendingExchange start(std::span<const ExchangeField> fields, Location where) const;

    std::shared_ptr<detail::PlanState> state_;
};

} // namespace halocline
