#pragma once

// Reductions. All are collective, and leave a non-member's value as it is. Collectives are matched
// by their order on the communicator, so the tag has no effect.

#include <Pstream/detail/reduction.hpp>

namespace halocline
{

/// Gives every member the same bits. Numbers and fixed Eigen types with an operator of ops.hpp take
/// one native call. Any other streamable type or associative callable is folded in rank order.
/// A span, or a vector or array of the operator's type, is reduced element by element.
template<class T, class Op>
void reduce(T&& value, const Op& op, int /*tag*/ = UPstream::msgType(),
            Communicator comm = UPstream::worldComm, Location where = Location::current())
{
    static_assert(std::is_lvalue_reference_v<T> || detail::View<T>, "a temporary needs returnReduce");
    detail::withOperands<Op>(value, [&](auto operands)
                             { detail::allReduce({"reduce", comm, where}, operands, op); });
}

/// Collective. Reduces `count` values, element by element.
template<class T, class Op>
    requires std::same_as<typename Op::value_type, T>
void reduce(T* values, std::size_t count, const Op& op, int tag = UPstream::msgType(),
            Communicator comm = UPstream::worldComm, Location where = Location::current())
{
    halocline::reduce(std::span(values, count), op, tag, comm, where);
}

/// Collective. Returns the reduced value, and leaves the argument as it is.
template<class T, class Op>
[[nodiscard]] auto returnReduce(const T& value, const Op& op, int tag = UPstream::msgType(),
                                Communicator comm = UPstream::worldComm, Location where = Location::current())
{
    if constexpr (detail::EigenExpression<T> && !detail::EigenPlain<T>)
    {
        return returnReduce(typename T::PlainObject(value), op, tag, comm, where);
    }
    else if constexpr (detail::View<T>)
    {
        std::vector<detail::ElementOf<T>> result(value.begin(), value.end());
        reduce(std::span(result), op, tag, comm, where);
        return result;
    }
    else
    {
        T result = value;
        reduce(result, op, tag, comm, where);
        return result;
    }
}

/// Starts a reduction, and sets `request` to its place in the request list. The value must be left
/// alone until that has finished.
template<class T, class Op, std::integral Index>
void reduce(T&& value, const Op& op, int /*tag*/, Communicator comm, Index& request,
            Location where = Location::current())
{
    static_assert(std::is_lvalue_reference_v<T> || detail::View<T>, "the value must outlive the request");
    request =
        detail::startReduce({"non-blocking reduce", comm, where}, detail::operands<Op>(value), op, nullptr);
}

/// Collective. Starts a reduction that `request` completes. The tag has no effect.
template<class T, class Op>
void reduce(T&& value, const Op& op, int /*tag*/, Communicator comm, Request& request,
            Location where = Location::current())
{
    static_assert(std::is_lvalue_reference_v<T> || detail::View<T>, "the value must outlive the request");
    detail::startReduce({"non-blocking reduce", comm, where}, detail::operands<Op>(value), op, &request);
}

/// Sums a number, a fixed Eigen type or a span of these, and a count, in one message. The count is exact.
template<class T, std::integral Count>
void sumReduce(T&& value, Count& count, int /*tag*/ = UPstream::msgType(),
               Communicator comm = UPstream::worldComm, Location where = Location::current())
{
    using Op = sumOp<std::remove_cvref_t<T>>;
    const detail::Call call{"sumReduce", comm, where};
    auto total = static_cast<std::int64_t>(count);
    detail::sumWithCount(call, detail::native<Op>(detail::operands<Op>(value)), total);
    if (!std::in_range<Count>(total))
    {
        detail::refuseCount(call, total);
    }
    count = static_cast<Count>(total);
}

/// The fold of the values of the ranks up to and including this one.
template<class T, class Op>
[[nodiscard]] T scan(const T& value, const Op& op, int /*tag*/ = UPstream::msgType(),
                     Communicator comm = UPstream::worldComm, Location where = Location::current())
{
    return detail::scan({"scan", comm, where}, value, op, true);
}

/// The fold of the values of the ranks before this one. The master gets zero, or an empty value.
template<class T, class Op>
[[nodiscard]] T exscan(const T& value, const Op& op, int /*tag*/ = UPstream::msgType(),
                       Communicator comm = UPstream::worldComm, Location where = Location::current())
{
    return detail::scan({"exscan", comm, where}, value, op, false);
}

/// Collective. As above, without a tag.
template<class T, class Op>
void reduce(T&& value, const Op& op, Communicator comm, Location where = Location::current())
{
    halocline::reduce(std::forward<T>(value), op, UPstream::msgType(), comm, where);
}

/// Collective. As above, without a tag.
template<class T, class Op, class Handle>
    requires std::integral<Handle> || std::same_as<Handle, Request>
void reduce(T&& value, const Op& op, Communicator comm, Handle& request, Location where = Location::current())
{
    halocline::reduce(std::forward<T>(value), op, UPstream::msgType(), comm, request, where);
}

/// Collective. As above, without a tag.
template<class T, std::integral Count>
void sumReduce(T&& value, Count& count, Communicator comm, Location where = Location::current())
{
    sumReduce(std::forward<T>(value), count, UPstream::msgType(), comm, where);
}

/// Collective. As above, without a tag.
template<class T, class Op>
[[nodiscard]] auto returnReduce(const T& value, const Op& op, Communicator comm,
                                Location where = Location::current())
{
    return halocline::returnReduce(value, op, UPstream::msgType(), comm, where);
}

/// Collective. As above, without a tag.
template<class T, class Op>
[[nodiscard]] auto scan(const T& value, const Op& op, Communicator comm, Location where = Location::current())
{
    return halocline::scan(value, op, UPstream::msgType(), comm, where);
}

/// Collective. As above, without a tag.
template<class T, class Op>
[[nodiscard]] auto exscan(const T& value, const Op& op, Communicator comm,
                          Location where = Location::current())
{
    return halocline::exscan(value, op, UPstream::msgType(), comm, where);
}

/// Collective. As above, without a tag.
template<class T, class Op>
    requires std::same_as<typename Op::value_type, T>
void reduce(T* values, std::size_t count, const Op& op, Communicator comm,
            Location where = Location::current())
{
    halocline::reduce(std::span(values, count), op, comm, where);
}

/// Collective. Another name for reduce, which is usual with an operator that works in place.
template<class T, class Op>
void combineReduce(T& value, const Op& op, int tag = UPstream::msgType(),
                   Communicator comm = UPstream::worldComm, Location where = Location::current())
{
    halocline::reduce(value, op, tag, comm, where);
}

/// Collective. As above, without a tag.
template<class T, class Op>
void combineReduce(T& value, const Op& op, Communicator comm, Location where = Location::current())
{
    halocline::reduce(value, op, comm, where);
}

/// Collective. Whether the value is true on any member.
[[nodiscard]] inline bool returnReduceOr(bool value, Communicator comm = UPstream::worldComm,
                                         Location where = Location::current())
{
    UPstream::reduceOr(value, comm, where);
    return value;
}

/// Collective. Whether the value is true on every member.
[[nodiscard]] inline bool returnReduceAnd(bool value, Communicator comm = UPstream::worldComm,
                                          Location where = Location::current())
{
    UPstream::reduceAnd(value, comm, where);
    return value;
}

} // namespace halocline
