// Comparing a collective's arguments, its patch and its line across ranks, by a reduction that keeps the
// first rank's and the first that differ from them.

#include <Pstream/detail/reduction.hpp>
#include <Pstream/diagnosis/activities.hpp>
#include <Pstream/diagnosis/parts.hpp>

#include <set>

namespace halocline::detail::diagnosis
{

struct Claim
{
    /// -1 for no claim.
    int rank = -1;
    std::uint64_t hash = 0;
};

/// Whether the ranks that make a claim make the same.
struct Agreement
{
    Claim first;
    Claim dissent;

    [[nodiscard]] bool broken() const { return dissent.rank >= 0; }
};

/// What a rank has called, and where.
struct Account
{
    int rank = -1;
    std::uint64_t program = 0;
    std::array<char, 120> text{};
    std::array<char, 200> place{};
};

struct Verdict
{
    Agreement arguments;
    Agreement patch;
    Agreement line;

    /// Of the ranks that the agreements name.
    std::array<Account, 6> accounts;

    [[nodiscard]] const Account& accountOf(const Claim& claim) const
    {
        return *std::ranges::find(accounts, claim.rank, &Account::rank);
    }
};

namespace
{

Agreement merged(const Agreement& lower, const Agreement& upper)
{
    if (lower.first.rank < 0 || lower.broken() || upper.first.rank < 0)
    {
        return lower.first.rank < 0 ? upper : lower;
    }
    return {lower.first, upper.first.hash != lower.first.hash ? upper.first : upper.dissent};
}

/// MPI passes the lower ranks' verdict first.
void mergeVerdicts(void* lowerData, void* upperData, int* count, MPI_Datatype* /*type*/)
{
    for (int i = 0; i < *count; ++i)
    {
        Verdict lower;
        Verdict upper;
        std::memcpy(&lower, static_cast<std::byte*>(lowerData) + i * sizeof(Verdict), sizeof lower);
        std::memcpy(&upper, static_cast<std::byte*>(upperData) + i * sizeof(Verdict), sizeof upper);
        Verdict both{merged(lower.arguments, upper.arguments),
                     merged(lower.patch, upper.patch),
                     merged(lower.line, upper.line),
                     {}};
        auto* next = both.accounts.begin();
        for (const Agreement& agreement : {both.arguments, both.patch, both.line})
        {
            for (const Claim& claim : {agreement.first, agreement.dissent})
            {
                if (claim.rank >= 0)
                {
                    const bool isLower = std::ranges::count(lower.accounts, claim.rank, &Account::rank) != 0;
                    *next++ = (isLower ? lower : upper).accountOf(claim);
                }
            }
        }
        std::memcpy(static_cast<std::byte*>(upperData) + i * sizeof(Verdict), &both, sizeof both);
    }
}

std::string describeDissent(const Verdict& verdict, const Agreement& agreement)
{
    std::string text;
    for (const Account& account : {verdict.accountOf(agreement.first), verdict.accountOf(agreement.dissent)})
    {
        text += fmt::format("\n  rank {} calls {} at {}", account.rank, account.text.data(),
                            account.place.data());
    }
    return text;
}

/// Two programs in one job cannot share their lines.
void warnOfLines(const Call& call, const Verdict& verdict)
{
    const Agreement& line = verdict.line;
    if (line.first.rank != session().baseRank ||
        verdict.accountOf(line.first).program != verdict.accountOf(line.dissent).program)
    {
        return;
    }
    static std::mutex mutex;
    static std::set<std::pair<std::uint64_t, std::uint64_t>> warned;
    if (const std::lock_guard lock(mutex);
        warned.insert(std::minmax(line.first.hash, line.dissent.hash)).second)
    {
        warn(fmt::format(
            "collectives on {} match, but come from different lines or fields, so they may combine "
            "unrelated values:{}",
            detail::describe(call.comm), describeDissent(verdict, line)));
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
    FingerprintBits withheld{};

    /// Of the fingerprint, and of the verdict.
    std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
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
    Verdict& mine = comparison->mine;
    const int rank = session().baseRank;
    const std::hash<std::string_view> hash;
    const std::string text = describe(call, signature);
    const CallPlace& place = placeOfCall(call.where);
    mine.arguments.first = {rank, hash(text)};
    if (const std::string_view patch = certainPart(); !patch.empty())
    {
        mine.patch.first = {rank, hash(patch)};
    }
    if (carriesValues(signature))
    {
        mine.line.first = {rank, hash(activityNamesField() ? place.text : place.line)};
    }
    Account& account = mine.accounts.front();
    account.rank = rank;
    account.program = hash(program_invocation_short_name);
    text.copy(account.text.data(), account.text.size() - 1);
    // The end of a path says the most.
    const std::size_t room = account.place.size() - 1;
    place.text.copy(account.place.data(), room, place.text.size() - std::min(place.text.size(), room));
    if (!signature.blocking)
    {
        withholdFingerprint(call, comm, comparison->withheld, comparison->requests.front());
    }
    mpi(call, MPI_Iallreduce, &comparison->mine, &comparison->all, 1, verdictReduction().type,
        verdictReduction().op, comm.mpi, &comparison->requests.back());
    return comparison;
}

bool agreed(Comparison& comparison)
{
    int done = 0;
    mpi(comparison.call, MPI_Testall, static_cast<int>(comparison.requests.size()),
        comparison.requests.data(), &done, MPI_STATUSES_IGNORE);
    if (done == 0)
    {
        return false;
    }
    const Verdict& verdict = comparison.all;
    for (const Agreement& agreement : {verdict.arguments, verdict.patch})
    {
        if (agreement.broken())
        {
            throw Error("mismatched collectives on {}{}:{}", detail::describe(comparison.call.comm),
                        verdict.arguments.broken() ? "" : ", over different patches",
                        describeDissent(verdict, agreement));
        }
    }
    if (verdict.line.broken())
    {
        warnOfLines(comparison.call, verdict);
    }
    return true;
}

} // namespace halocline::detail::diagnosis
