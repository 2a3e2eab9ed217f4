// Reductions of numbers.

#include <Pstream/detail/reduction.hpp>
#include <Pstream/reduce.hpp>
#include <Pstream/shared/Board.hpp>
#include <Pstream/transport/Collective.hpp>

#include <cmath>
#include <limits>
#include <optional>

namespace halocline
{
namespace detail
{
namespace
{

using FoldNumbers = decltype(Reducer::fold);

/// `Wide` is what the arithmetic is done in, so that narrow integers wrap round and do not overflow.
template<NativeOp Op, class T, class Wide = T>
void foldNumbers(void* to, const void* from, std::size_t count)
{
    // Copied bytewise, since the user's type may be another of the same width.
    for (std::size_t at = 0; at < count * sizeof(T); at += sizeof(T))
    {
        T a;
        T b;
        std::memcpy(&a, static_cast<std::byte*>(to) + at, sizeof(T));
        std::memcpy(&b, static_cast<const std::byte*>(from) + at, sizeof(T));
        if constexpr (std::is_floating_point_v<T> && (Op == NativeOp::min || Op == NativeOp::max))
        {
            // A comparison would keep or lose a NaN by the order of the ranks, and so hide a divergence.
            a = std::isunordered(a, b) ? std::numeric_limits<T>::quiet_NaN() : evaluate<Op>(a, b);
        }
        else
        {
            a = static_cast<T>(evaluate<Op, Wide>(a, b));
        }
        std::memcpy(static_cast<std::byte*>(to) + at, &a, sizeof(T));
    }
}

/// In the order of NativeOp.
template<class T>
constexpr std::array<FoldNumbers, 9> foldsOf()
{
    using enum NativeOp;
    if constexpr (std::is_floating_point_v<T>)
    {
        return {foldNumbers<sum, T>, foldNumbers<multiply, T>, foldNumbers<min, T>, foldNumbers<max, T>};
    }
    else
    {
        using Raw = std::make_unsigned_t<T>;
        using Wide = std::common_type_t<Raw, unsigned>;
        return {foldNumbers<sum, Raw, Wide>, foldNumbers<multiply, Raw, Wide>, foldNumbers<min, T>,
                foldNumbers<max, T>,         foldNumbers<logicalAnd, Raw>,     foldNumbers<logicalOr, Raw>,
                foldNumbers<bitAnd, Raw>,    foldNumbers<bitOr, Raw>,          foldNumbers<bitXor, Raw>};
    }
}

struct NumberType
{
    MPI_Datatype type;
    std::size_t width;
    std::array<FoldNumbers, 9> folds;
};

template<class T>
NumberType numberType(MPI_Datatype type)
{
    return {type, sizeof(T), foldsOf<T>()};
}

template<NativeOp Op, class T>
MPI_Op ownOp()
{
    static const MPI_Op op = []
    {
        MPI_User_function* fold = [](void* from, void* to, int* count, MPI_Datatype* /*type*/)
        { foldNumbers<Op, T>(to, from, *count); };
        MPI_Op made = MPI_OP_NULL;
        mpi(Call{"reduce", {}, Location::current()}, MPI_Op_create, fold, 1, &made);
        return made;
    }();
    return op;
}

/// Our own operator where MPI's cannot be trusted, and otherwise MPI_OP_NULL.
template<NativeOp Op>
MPI_Op replacementOf(NativeType type)
{
    using enum NativeType;
    if constexpr (Op == NativeOp::sum)
    {
        // Open MPI 4.1 saturates narrow integers in long arrays, so that 100 + 100 - 100 is 27.
        return type == int8 || type == uint8     ? ownOp<Op, std::uint8_t>()
               : type == int16 || type == uint16 ? ownOp<Op, std::uint16_t>()
                                                 : MPI_OP_NULL;
    }
    else
    {
        switch (type)
        {
        // MPICH 4.0 compares unsigned integers as if they were signed.
        case uint8:
            return ownOp<Op, std::uint8_t>();
        case uint16:
            return ownOp<Op, std::uint16_t>();
        case uint32:
            return ownOp<Op, std::uint32_t>();
        case uint64:
            return ownOp<Op, std::uint64_t>();
        // MPI leaves open what becomes of a NaN.
        case float32:
            return ownOp<Op, float>();
        case float64:
            return ownOp<Op, double>();
        case longDouble:
            return ownOp<Op, long double>();
        default:
            return MPI_OP_NULL;
        }
    }
}

Reducer reducerFor(const NativeReduction& reduction)
{
    // In the orders of NativeType and NativeOp.
    static const std::array types{numberType<std::int8_t>(MPI_INT8_T),
                                  numberType<std::int16_t>(MPI_INT16_T),
                                  numberType<std::int32_t>(MPI_INT32_T),
                                  numberType<std::int64_t>(MPI_INT64_T),
                                  numberType<std::uint8_t>(MPI_UINT8_T),
                                  numberType<std::uint16_t>(MPI_UINT16_T),
                                  numberType<std::uint32_t>(MPI_UINT32_T),
                                  numberType<std::uint64_t>(MPI_UINT64_T),
                                  numberType<float>(MPI_FLOAT),
                                  numberType<double>(MPI_DOUBLE),
                                  numberType<long double>(MPI_LONG_DOUBLE),
                                  numberType<std::uint8_t>(MPI_UINT8_T)};
    static const std::array<MPI_Op, 9> ops{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_LAND,
                                           MPI_LOR, MPI_BAND, MPI_BOR, MPI_BXOR};
    const bool addsBools = reduction.type == NativeType::boolean && reduction.op == NativeOp::sum;
    const auto op = static_cast<std::size_t>(addsBools ? NativeOp::bitOr : reduction.op);
    const NumberType& type = types[static_cast<std::size_t>(reduction.type)];
    const auto kind = static_cast<std::uint16_t>(((op + 1) << 8) | static_cast<std::size_t>(reduction.type));
    Reducer reducer{type.type, ops[op], type.width, type.folds[op], kind};
    if (session().running)
    {
        MPI_Op own = reduction.op == NativeOp::sum   ? replacementOf<NativeOp::sum>(reduction.type)
                     : reduction.op == NativeOp::min ? replacementOf<NativeOp::min>(reduction.type)
                     : reduction.op == NativeOp::max ? replacementOf<NativeOp::max>(reduction.type)
                                                     : MPI_OP_NULL;
        reducer.op = own != MPI_OP_NULL ? own : reducer.op;
    }
    return reducer;
}

/// Calls `reduce(data, count)` on pieces whose counts fit an int.
template<class Reduce>
void inChunks(const NativeReduction& reduction, const Reducer& reducer, const Reduce& reduce)
{
    auto* data = static_cast<std::byte*>(reduction.data);
    for (std::size_t rest = reduction.count; rest != 0;)
    {
        const std::size_t chunk = session().settings.chunkBytes;
        const std::size_t count = rest * reducer.width <= chunk ? rest : chunk / reducer.width;
        reduce(data, static_cast<int>(count));
        data += count * reducer.width;
        rest -= count;
    }
}

Signature signatureOf(const NativeReduction& reduction, const Reducer& reducer)
{
    return {.reduction = &reduction, .bytes = reduction.count * reducer.width};
}

bool goesByBoard(const Comm& comm, const NativeReduction& reduction, const Reducer& reducer)
{
    return comm.board && reduction.count * reducer.width <= Board::mostBytes;
}

/// MPI would overrun or hang on unequal lists. On one host, asking first costs little beside its own call.
void requireEqualCounts(const Call& call, const Comm& comm, std::size_t count, const Reducer& reducer)
{
    if (!comm.board || comm.board->spansHosts())
    {
        return;
    }
    std::array<std::uint64_t, 2> extremes{count, ~count};
    Reducer greatest = reducerFor({extremes.data(), extremes.size(), NativeType::uint64, NativeOp::max});
    greatest.kind = static_cast<std::uint16_t>(~reducer.kind);
    comm.board->allReduce(call, comm, extremes.data(), extremes.size(), greatest);
    if (extremes[0] != ~extremes[1])
    {
        refuseUnequalLists(call, count, count != extremes[0] ? extremes[0] : ~extremes[1]);
    }
}

void reduceEverywhere(const Call& call, const Comm& comm, const NativeReduction& reduction,
                      const Reducer& reducer)
{
    if (goesByBoard(comm, reduction, reducer))
    {
        comm.board->allReduce(call, comm, reduction.data, reduction.count, reducer);
        return;
    }
    requireEqualCounts(call, comm, reduction.count, reducer);
    inChunks(reduction, reducer,
             [&](void* data, int count)
             {
                 collective(call, comm, MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, data, count,
                            reducer.type, reducer.op, comm.mpi);
             });
}

/// Starts a non-blocking collective, unless there is nothing to do, and files it.
template<class Start>
label startCollective(const Call& call, Signature signature, const void* data, Request* request,
                      const Start& start)
{
    const Comm& comm = openComm(call);
    const diagnosis::Scope scope(call);
    Transfer transfer;
    transfer.operation = {call, comm, Operation::Role::collective, -1, 0, data, signature.bytes};
    if (diagnosis::observing() && comm.member())
    {
        signature.blocking = false;
        transfer.extras().comparison = diagnosis::announce(call, comm, signature);
    }
    if (comm.member() && comm.size > 1)
    {
        if (diagnosis::observing())
        {
            diagnosis::started(transfer.operation);
        }
        start(comm, transfer);
        transfer.live = true;
    }
    if (request == nullptr)
    {
        return appendRequest(std::move(transfer));
    }
    *request = Request(std::move(transfer));
    return -1;
}

/// Sums values of type T beside a count, in lanes of a type that holds both exactly.
template<class T, class Lane>
void sumInLanes(const Call& call, const Comm& comm, const NativeReduction& values, std::int64_t& count)
{
    // Sums of 22-bit digits stay exact in a double on any number of ranks.
    constexpr int digitBits = 22;
    constexpr std::int64_t mask = (std::int64_t{1} << digitBits) - 1;
    std::array<Lane, 16> few;
    std::vector<Lane> many(values.count + 3 > few.size() ? values.count + 3 : 0);
    Lane* lanes = many.empty() ? few.data() : many.data();
    auto* bytes = static_cast<std::byte*>(values.data);
    for (std::size_t i = 0; i < values.count; ++i)
    {
        T value;
        std::memcpy(&value, bytes + i * sizeof(T), sizeof(T));
        lanes[i] = static_cast<Lane>(value);
    }
    Lane* digits = lanes + values.count;
    digits[0] = static_cast<Lane>(count & mask);
    digits[1] = static_cast<Lane>((count >> digitBits) & mask);
    digits[2] = static_cast<Lane>(count >> (2 * digitBits));

    const NativeReduction all{lanes, values.count + 3, nativeType<Lane>(), NativeOp::sum};
    reduceEverywhere(call, comm, all, reducerFor(all));

    for (std::size_t i = 0; i < values.count; ++i)
    {
        const auto value = static_cast<T>(lanes[i]);
        std::memcpy(bytes + i * sizeof(T), &value, sizeof(T));
    }
    const auto digit = [&](int i) { return static_cast<std::int64_t>(digits[i]); };
    count = digit(0) + (digit(1) << digitBits) + (digit(2) << (2 * digitBits));
}

} // namespace

void allReduceNative(const Call& call, const NativeReduction& reduction)
{
    const Reducer reducer = reducerFor(reduction);
    Comm& comm = openComm(call);
    std::optional<Board::EarlyPost> early;
    if (comm.rollCall && goesByBoard(comm, reduction, reducer)) [[unlikely]]
    {
        early.emplace(*comm.board, reduction.data, reduction.count, reducer);
    }
    if (const Collective scope(call, comm, signatureOf(reduction, reducer)); !scope.alone())
    {
        reduceEverywhere(call, comm, reduction, reducer);
    }
}

void reduceToMasterNative(const Call& call, const NativeReduction& reduction)
{
    const Reducer reducer = reducerFor(reduction);
    if (const Collective scope(call, signatureOf(reduction, reducer)); !scope.alone())
    {
        const Comm& comm = scope.comm;
        requireEqualCounts(call, comm, reduction.count, reducer);
        inChunks(reduction, reducer,
                 [&](void* data, int count)
                 {
                     collective(call, comm, MPI_Reduce, MPI_Ireduce, comm.rank == 0 ? MPI_IN_PLACE : data,
                                comm.rank == 0 ? data : nullptr, count, reducer.type, reducer.op, 0,
                                comm.mpi);
                 });
    }
}

void scanNative(const Call& call, const NativeReduction& reduction, bool inclusive)
{
    const Reducer reducer = reducerFor(reduction);
    const Collective scope(call, signatureOf(reduction, reducer));
    if (!scope.alone())
    {
        ByteBuffer mine;
        mine.append(reduction.data, reduction.count * reducer.width);
        collective(call, scope.comm, inclusive ? MPI_Scan : MPI_Exscan, inclusive ? MPI_Iscan : MPI_Iexscan,
                   mine.data(), reduction.data, static_cast<int>(reduction.count), reducer.type, reducer.op,
                   scope.comm.mpi);
    }
    if (!inclusive && scope.comm.rank == 0)
    {
        std::memset(reduction.data, 0, reduction.count * reducer.width);
    }
}

label startReduceNative(const Call& call, const NativeReduction& reduction, Request* request)
{
    const Reducer reducer = reducerFor(reduction);
    const auto start = [&](const Comm& comm, Transfer& transfer)
    {
        inChunks(reduction, reducer,
                 [&](void* data, int count)
                 {
                     MPI_Request* part =
                         data == reduction.data ? &transfer.request : &transfer.extras().parts.emplace_back();
                     mpi(call, MPI_Iallreduce, MPI_IN_PLACE, data, count, reducer.type, reducer.op, comm.mpi,
                         part);
                 });
    };
    return startCollective(call, signatureOf(reduction, reducer), reduction.data, request, start);
}

label startFold(const Call& call, Elements values, Fold fold, std::shared_ptr<const void> op, TypeCode opType,
                Request* request)
{
    // Every rank gathers all values, piece by piece, and folds them when they have arrived.
    const std::size_t step = std::max<std::size_t>(session().settings.chunkBytes / values.width, 1);
    const auto start = [&](const Comm& comm, Transfer& transfer)
    {
        transfer.owned.resize(values.bytes() * comm.size);
        for (std::size_t first = 0; first < values.count; first += step)
        {
            const auto bytes = static_cast<int>(std::min(step, values.count - first) * values.width);
            mpi(call, MPI_Iallgather, values.data + first * values.width, bytes, MPI_BYTE,
                transfer.owned.data() + first * values.width * comm.size, bytes, MPI_BYTE, comm.mpi,
                &transfer.extras().parts.emplace_back());
        }
        transfer.extras().conclude = [=, op = std::move(op), size = comm.size](const ByteBuffer& all)
        {
            for (std::size_t first = 0; first < values.count; first += step)
            {
                const std::size_t count = std::min(step, values.count - first);
                std::byte* result = values.data + first * values.width;
                const std::byte* piece = all.data() + first * values.width * size;
                copyBytes(result, piece, count * values.width);
                for (int rank = 1; rank < size; ++rank)
                {
                    fold(op.get(), result, piece + rank * count * values.width, count);
                }
            }
        };
    };
    const Signature signature{.type = values.type,
                              .op = opType,
                              .count = static_cast<std::int64_t>(values.count),
                              .bytes = values.bytes()};
    return startCollective(call, signature, values.data, request, start);
}

void sumWithCount(const Call& call, const NativeReduction& values, std::int64_t& count)
{
    // In the order of NativeType. Integers wrap round alike whatever their sign.
    using std::uint64_t;
    static constexpr std::array sums{sumInLanes<std::uint8_t, std::int64_t>,
                                     sumInLanes<std::uint16_t, std::int64_t>,
                                     sumInLanes<std::uint32_t, std::int64_t>,
                                     sumInLanes<uint64_t, std::int64_t>,
                                     sumInLanes<std::uint8_t, std::int64_t>,
                                     sumInLanes<std::uint16_t, std::int64_t>,
                                     sumInLanes<std::uint32_t, std::int64_t>,
                                     sumInLanes<uint64_t, std::int64_t>,
                                     sumInLanes<float, double>,
                                     sumInLanes<double, double>,
                                     sumInLanes<long double, long double>,
                                     sumInLanes<bool, std::int64_t>};
    if (const Collective scope(call, signatureOf(values, reducerFor(values))); !scope.alone())
    {
        sums.at(static_cast<std::size_t>(values.type))(call, scope.comm, values, count);
    }
}

void meet(const Call& call, const Comm& comm, Meeting reason)
{
    if (comm.board)
    {
        Reducer nothing = reducerFor({nullptr, 0, NativeType::uint8, NativeOp::bitOr});
        nothing.kind = static_cast<std::uint16_t>(reason);
        comm.board->allReduce(call, comm, nullptr, 0, nothing);
    }
    else if (comm.member() && comm.size > 1)
    {
        collective(call, comm, MPI_Barrier, MPI_Ibarrier, comm.mpi);
    }
}

} // namespace detail

void UPstream::barrier(Communicator comm, Location where)
{
    const detail::Call call{"barrier", comm, where};
    const detail::Collective scope(call, {});
    meet(call, scope.comm, detail::Meeting::barrier);
    reapBufferedSends(call);
}

} // namespace halocline

void halocline::UPstream::reduceOr(bool& value, Communicator comm, Location where)
{
    reduce(value, orOp<bool>(), comm, where);
}

void halocline::UPstream::reduceAnd(bool& value, Communicator comm, Location where)
{
    reduce(value, andOp<bool>(), comm, where);
}
