#pragma once

// Chooses at compile time between a native reduction and a fold in rank order.

#include <Pstream/Request.hpp>
#include <Pstream/detail/Codec.hpp>
#include <Pstream/ops.hpp>

#include <algorithm>
#include <bit>
#include <memory>

namespace halocline::detail
{

enum class NativeType : std::uint8_t
{
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
    float32,
    float64,
    longDouble,
    boolean
};

template<class T>
constexpr NativeType nativeType()
{
    using enum NativeType;
    if constexpr (std::is_same_v<T, bool>)
    {
        return boolean;
    }
    else if constexpr (std::is_floating_point_v<T>)
    {
        return std::is_same_v<T, float> ? float32 : std::is_same_v<T, double> ? float64 : longDouble;
    }
    else
    {
        return NativeType(int(std::is_signed_v<T> ? int8 : uint8) + std::countr_zero(sizeof(T)));
    }
}

struct NativeReduction
{
    void* data;
    std::size_t count;
    NativeType type;
    NativeOp op;
};

void allReduceNative(const Call& call, const NativeReduction& reduction);
void reduceToMasterNative(const Call& call, const NativeReduction& reduction);
void scanNative(const Call& call, const NativeReduction& reduction, bool inclusive);

/// These put the operation into `request` or, if that is null, into the list, and return its place there.
label startReduceNative(const Call& call, const NativeReduction& reduction, Request* request);

/// Folds `count` elements into `to`.
using Fold = void (*)(const void* op, void* to, const void* from, std::size_t count);
label startFold(const Call& call, Elements values, Fold fold, std::shared_ptr<const void> op, TypeCode opType,
                Request* request);

template<class T, class Op>
concept Native = requires { Op::native; } && std::is_arithmetic_v<ComponentOf<T>> &&
                 (Op::native <= NativeOp::max || std::is_integral_v<ComponentOf<T>>);

/// Whether the operator works on the elements of a list, and not on the list as a whole.
template<class T, class Op>
concept ByElement = Iterable<T> && (View<T> || std::same_as<typename Op::value_type, ElementOf<T>>);

template<class Op, class T>
NativeReduction native(std::span<T> values)
{
    using Component = ComponentOf<T>;
    static_assert(std::is_same_v<Component, T> || EigenFixed<T> || Op::native == NativeOp::sum);
    return {values.data(), values.size_bytes() / sizeof(Component), nativeType<Component>(), Op::native};
}

template<class Op, class T>
auto operands(T& value)
{
    static_assert(!std::is_const_v<T> || View<std::remove_const_t<T>>, "a const value needs returnReduce");
    if constexpr (ByElement<std::remove_const_t<T>, Op>)
    {
        return std::span<std::remove_reference_t<decltype(*value.data())>>(value.data(), value.size());
    }
    else if constexpr (std::is_array_v<T> &&
                       requires { requires std::same_as<typename Op::value_type, std::remove_extent_t<T>>; })
    {
        return std::span<std::remove_extent_t<T>>(value);
    }
    else
    {
        return std::span<T>(&value, 1);
    }
}

/// Calls `use` with a span of the elements, which are copied there and back if they do not lie in one.
template<class List, class Use>
void withElements(List& list, const Use& use)
{
    if constexpr (requires { list.data(); })
    {
        use(std::span(list.data(), list.size()));
    }
    else
    {
        const auto copy = std::make_unique<typename List::value_type[]>(list.size());
        std::copy(list.begin(), list.end(), copy.get());
        use(std::span(copy.get(), list.size()));
        std::copy(copy.get(), copy.get() + list.size(), list.begin());
    }
}

template<class Op, class T, class Use>
void withOperands(T& value, const Use& use)
{
    if constexpr (
        Iterable<T> && !requires { value.data(); } &&
        requires { requires std::same_as<typename Op::value_type, typename T::value_type>; })
    {
        withElements(value, use);
    }
    else
    {
        use(operands<Op>(value));
    }
}

template<class T>
void broadcastValue(const Call& call, T& value, int root)
{
    if constexpr (Contiguous<T>)
    {
        broadcast(call, input(std::span(&value, 1)), root);
    }
    else if constexpr (View<std::remove_const_t<T>> && Block<T>)
    {
        broadcast(call, output(value), root);
    }
    else
    {
        const auto self = [&](int) -> T& { return value; };
        stream<T>(call, self, self,
                  [&](const Call&, const Streaming& io) { broadcastStreamed(call, io, root); });
    }
}

/// Leaves on the master what `merge(mine, theirs)` makes of all values, taken in rank order.
template<class Theirs, class Op, class T, class Merge>
void foldToMaster(const Call& call, T& value, const Merge& merge)
{
    const auto write = [&](int, ByteBuffer& buffer) { Encoder(buffer).item(value); };
    const auto read = [&](int rank, std::span<const std::byte> bytes)
    {
        Theirs theirs{};
        Decoder(bytes, call, rank).item(theirs);
        merge(value, theirs);
    };
    foldStreamed(call, {typeCode<T>(), write, read}, typeCode<Op>());
}

[[noreturn]] void refuseUnequalLists(const Call& call, std::size_t mine, std::size_t theirs);

/// Operators that work by component need matrices, or lists, of one size.
template<class Op, class T>
void combineChecked(const Call& call, const Op& op, T& mine, const T& theirs)
{
    if constexpr (requires {
                      Op::native;
                      requires EigenPlain<T> || ElementWise<T, Op::native>;
                  })
    {
        if (mine.size() != theirs.size())
        {
            refuseUnequalLists(call, mine.size(), theirs.size());
        }
    }
    combine<Op, T>(op, mine, theirs);
}

template<class T, class Op>
void reduceToMaster(const Call& call, std::span<T> values, const Op& op)
{
    if constexpr (Native<T, Op>)
    {
        reduceToMasterNative(call, native<Op>(values));
    }
    else
    {
        const auto merge = [&](std::span<T> mine, const std::vector<T>& theirs)
        {
            if (theirs.size() != mine.size())
            {
                refuseUnequalLists(call, mine.size(), theirs.size());
            }
            for (std::size_t i = 0; i < mine.size(); ++i)
            {
                combineChecked<Op, T>(call, op, mine[i], theirs[i]);
            }
        };
        foldToMaster<std::vector<T>, Op>(call, values, merge);
    }
}

template<class T, class Op>
void allReduce(const Call& call, std::span<T> values, const Op& op)
{
    if constexpr (Native<T, Op>)
    {
        allReduceNative(call, native<Op>(values));
    }
    else
    {
        reduceToMaster(call, values, op);
        broadcastValue(call, values, 0);
    }
}

template<class Op, class T>
void foldElements(const void* op, void* to, const void* from, std::size_t count)
{
    for (std::size_t i = 0; i < count; ++i)
    {
        T& mine = static_cast<T*>(to)[i];
        T theirs = mine;
        std::memcpy(static_cast<void*>(&theirs), static_cast<const std::byte*>(from) + i * sizeof(T),
                    sizeof(T));
        combine(*static_cast<const Op*>(op), mine, theirs);
    }
}

template<class T, class Op>
label startReduce(const Call& call, std::span<T> values, const Op& op, Request* request)
{
    if constexpr (Native<T, Op>)
    {
        return startReduceNative(call, native<Op>(values), request);
    }
    else
    {
        static_assert(Contiguous<T>, "a non-blocking reduction needs values of a fixed size");
        using Stored = std::decay_t<Op>;
        return startFold(call, input(values), foldElements<Stored, T>, std::make_shared<Stored>(op),
                         typeCode<Stored>(), request);
    }
}

template<class T, class Op>
T scan(const Call& call, T value, const Op& op, bool inclusive)
{
    if constexpr (Native<T, Op>)
    {
        scanNative(call, native<Op>(std::span<T>(&value, 1)), inclusive);
        return value;
    }
    else
    {
        const int rank = rankIn(call);
        if (rank < 0)
        {
            return value;
        }
        std::vector<T> all(sizeOf(call), value);
        const auto slot = [&](int i) -> decltype(auto) { return all[i]; };
        stream<T>(call, slot, slot, allGatherStreamed);
        T result = inclusive || rank > 0 ? T(all[0]) : T{};
        for (int i = 1; i < rank + int(inclusive); ++i)
        {
            combineChecked<Op, T>(call, op, result, all[i]);
        }
        return result;
    }
}

void sumWithCount(const Call& call, const NativeReduction& values, std::int64_t& count);
[[noreturn]] void refuseCount(const Call& call, std::int64_t count);

} // namespace halocline::detail
