// Comparing a collective's arguments across ranks, by a reduction that keeps the first rank's and
// the first that differ from them.

#include <Pstream/detail/reduction.hpp>
#include <Pstream/monitor/parts.hpp>

namespace halocline::detail::monitor
{

struct Claim
{
    int rank = -1;
    std::uint64_t hash = 0;
    std::array<char, 160> text{};
    std::array<char, 160> place{};
};

struct Verdict
{
    Claim first;

    /// Its rank is -1 while all agree.
    Claim dissent;
};

namespace
{

/// MPI passes the lower ranks' verdict first.
void mergeVerdicts(void* lowerData, void* upperData, int* count, MPI_Datatype* /*type*/)
{
    for (int i = 0; i < *count; ++i)
    {
        Verdict lower;
        Verdict upper;
        std::memcpy(&lower, static_cast<std::byte*>(lowerData) + i * sizeof(Verdict), sizeof lower);
        std::memcpy(&upper, static_cast<std::byte*>(upperData) + i * sizeof(Verdict), sizeof upper);
        if (lower.dissent.rank < 0)
        {
            lower.dissent = upper.first.hash != lower.first.hash ? upper.first : upper.dissent;
        }
        std::memcpy(static_cast<std::byte*>(upperData) + i * sizeof(Verdict), &lower, sizeof lower);
    }
}

struct VerdictReduction
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op op = MPI_OP_NULL;
};

VerdictReduction& verdictReduction()
{
    static VerdictReduction instance;
    return instance;
}

template<class List>
std::string describeList(const char* what, const List& list)
{
    std::string text = what;
    for (const auto entry : list)
    {
        text += fmt::format(" {}", entry);
    }
    return text;
}

} // namespace

class Comparison
{
public:
    Call call;
    Verdict mine;
    Verdict all;
    MPI_Request request = MPI_REQUEST_NULL;
};

std::string describe(const Call& call, const Signature& signature)
{
    // In the orders of NativeType and NativeOp.
    constexpr std::array types{"int8",   "int16",  "int32",   "int64",   "uint8",       "uint16",
                               "uint32", "uint64", "float32", "float64", "long double", "bool"};
    constexpr std::array ops{"sum", "product", "min", "max", "and", "or", "bitAnd", "bitOr", "bitXor"};
    std::string arguments;
    const auto add = [&](const std::string& text) { arguments += (arguments.empty() ? "" : ", ") + text; };
    if (const NativeReduction* reduction = signature.reduction)
    {
        add(fmt::format("{} of {} {}", ops.at(static_cast<std::size_t>(reduction->op)), reduction->count,
                        types.at(static_cast<std::size_t>(reduction->type))));
    }
    if (signature.type != 0)
    {
        add((signature.count >= 0 ? fmt::format("{} ", signature.count) : "") + nameOfType(signature.type));
    }
    if (signature.op != 0)
    {
        // Two lambdas may well do the same, and their names say nothing.
        const std::string op = nameOfType(signature.op);
        add(op.find("lambda") == std::string::npos && op.find('$') == std::string::npos ? op : "a lambda");
    }
    if (signature.root >= 0)
    {
        add(fmt::format("root {}", signature.root));
    }
    if (signature.ranks != nullptr)
    {
        add(describeList("ranks", *signature.ranks));
    }
    if (signature.sizes != nullptr)
    {
        add(describeList("sizes", *signature.sizes));
    }
    return arguments.empty() ? call.name : fmt::format("{}({})", call.name, arguments);
}

void startComparing()
{
    const Call call{"init", {}, Location::current()};
    VerdictReduction& reduction = verdictReduction();
    mpi(call, MPI_Type_contiguous, static_cast<int>(sizeof(Verdict)), MPI_BYTE, &reduction.type);
    mpi(call, MPI_Type_commit, &reduction.type);
    mpi(call, MPI_Op_create, mergeVerdicts, 0, &reduction.op);
}

void stopComparing()
{
    const Call call{"shutdown", {}, Location::current()};
    mpi(call, MPI_Type_free, &verdictReduction().type);
    mpi(call, MPI_Op_free, &verdictReduction().op);
}

std::shared_ptr<Comparison> compare(const Call& call, const Comm& comm, const Signature& signature)
{
    auto comparison = std::make_shared<Comparison>();
    comparison->call = call;
    Claim& claim = comparison->mine.first;
    const std::string text = describe(call, signature);
    const std::string place = detail::describe(call.where);
    claim.rank = session().baseRank;
    claim.hash = std::hash<std::string>()(text);
    text.copy(claim.text.data(), claim.text.size() - 1);
    // The end of a path says the most.
    place.copy(claim.place.data(), claim.place.size() - 1,
               place.size() - std::min(place.size(), claim.place.size() - 1));
    mpi(call, MPI_Iallreduce, &comparison->mine, &comparison->all, 1, verdictReduction().type,
        verdictReduction().op, comm.mpi, &comparison->request);
    return comparison;
}

bool agreed(Comparison& comparison)
{
    int done = 0;
    mpi(comparison.call, MPI_Test, &comparison.request, &done, MPI_STATUS_IGNORE);
    if (const auto& [first, dissent] = comparison.all; done != 0 && dissent.rank >= 0)
    {
        throw Error("mismatched collectives on {}:\n  rank {} calls {} at {}\n  rank {} calls {} at {}",
                    detail::describe(comparison.call.comm), first.rank, first.text.data(), first.place.data(),
                    dissent.rank, dissent.text.data(), dissent.place.data());
    }
    return done != 0;
}

} // namespace halocline::detail::monitor
