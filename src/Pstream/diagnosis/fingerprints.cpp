// The first look at a collective, which words nothing. Only where fingerprints differ do the ranks go on to
// compare their signatures in full, so a fingerprint must cover all that signatures.cpp compares.

#include <Pstream/detail/reduction.hpp>
#include <Pstream/diagnosis/activities.hpp>
#include <Pstream/diagnosis/parts.hpp>
#include <Pstream/shared/RollCall.hpp>
#include <Pstream/transport/Collective.hpp>

namespace halocline::detail::diagnosis
{
namespace
{

std::uint64_t hashOfText(std::string_view text)
{
    return std::hash<std::string_view>()(text);
}

std::uint64_t hashOfArguments(const Call& call, const Signature& signature)
{
    std::uint64_t hash =
        mixedHash(hashOfText(call.name), signature.type, signature.op, signature.count, signature.root);
    if (const NativeReduction* reduction = signature.reduction)
    {
        hash = mixedHash(hash, reduction->op, reduction->count, reduction->type);
    }
    const auto addList = [&](const auto* list)
    {
        for (std::size_t i = 0; list != nullptr && i < list->size(); ++i)
        {
            hash = mixedHash(hash, (*list)[i]);
        }
    };
    addList(signature.ranks);
    addList(signature.sizes);
    return hash;
}

std::uint64_t hashOfPlace(Location where)
{
    if (const std::uint64_t file = hashOfUsersFile(where); file != 0)
    {
        return mixedHash(file, where.line());
    }
    const std::uint64_t path = hashOfCallPath();
    return path != 0 ? path : mixedHash(hashOfText(where.file_name()), where.line());
}

Fingerprint fingerprintOf(const Call& call, const Signature& signature)
{
    Fingerprint fingerprint{hashOfArguments(call, signature), 0};
    if (carriesValues(signature))
    {
        fingerprint.call = mixedHash(fingerprint.call, hashOfPlace(call.where),
                                     activityNamesField() ? hashOfText(activityName()) : 0);
    }
    if (const std::string_view patch = certainPart(); !patch.empty())
    {
        fingerprint.patch = hashOfText(patch) | 1;
    }
    return fingerprint;
}

} // namespace

bool fingerprintsMatch(const Call& call, const Comm& comm, const Signature& signature)
{
    const Fingerprint mine = fingerprintOf(call, signature);
    if (comm.rollCall)
    {
        return comm.rollCall->answer(call, comm, mine);
    }
    FingerprintBits bits{mine.call, ~mine.call, mine.patch, mine.patch != 0 ? ~mine.patch : 0};
    detail::collective(call, comm, MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, bits.data(),
                       static_cast<int>(bits.size()), MPI_UINT64_T, MPI_BOR, comm.mpi);
    return (bits[0] & bits[1]) == 0 && (bits[2] & bits[3]) == 0;
}

void withholdFingerprint(const Call& call, const Comm& comm, FingerprintBits& bits, MPI_Request& request)
{
    if (comm.rollCall)
    {
        comm.rollCall->pass();
        return;
    }
    bits.fill(~std::uint64_t{0});
    mpi(call, MPI_Iallreduce, MPI_IN_PLACE, bits.data(), static_cast<int>(bits.size()), MPI_UINT64_T, MPI_BOR,
        comm.mpi, &request);
}

} // namespace halocline::detail::diagnosis
