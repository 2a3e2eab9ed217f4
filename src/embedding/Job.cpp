#include <embedding/Job.hpp>

#include <Pstream/output.hpp>
#include <embedding/detail/CheckpointFolder.hpp>

#include <algorithm>
#include <charconv>
#include <csignal>

namespace halocline
{
namespace
{

/// A rank, a version and a call.
using Fault = std::array<int, 3>;

Fault parseFault(std::string_view text)
{
    Fault fault{};
    const char* at = text.data();
    const char* end = at + text.size();
    for (int& number : fault)
    {
        const auto [stop, failure] = std::from_chars(at, end, number);
        const bool last = &number == &fault.back();
        if (failure != std::errc() || number < 0 || (last ? stop != end : stop == end || *stop != ','))
        {
            throw Error("mock={}: expected mock=rank,version,call", text);
        }
        at = last ? stop : stop + 1;
    }
    return fault;
}

} // namespace

struct Job::Data
{
    std::optional<UPstream::communicator> comm;
    std::optional<detail::CheckpointFolder> folder;
    std::vector<Fault> faults;
    detail::Checkpoint latest;
    int calls = 0;

    void dieIfDue(int rank, int call) const
    {
        if (std::ranges::find(faults, Fault{rank, latest.version, call}) != faults.end())
        {
            Perr << "mock: killing rank " << rank << " at call " << call << " of version " << latest.version
                 << nl;
            std::raise(SIGKILL);
        }
    }
};

Job::Job() : data_(std::make_unique<Data>()) {}
Job::Job(Job&&) noexcept = default;
Job& Job::operator=(Job&&) noexcept = default;
Job::~Job() = default;

Job::Job(const std::vector<std::string>& settings, Communicator comm, Location where) : Job()
{
    data_->comm.emplace(UPstream::dupCommunicator(comm, where), where);
    for (const std::string& setting : settings)
    {
        const std::string value = setting.substr(setting.find('=') + 1);
        if (setting.starts_with("mock="))
        {
            data_->faults.push_back(parseFault(value));
        }
        else if (setting.starts_with("checkpoint_dir="))
        {
            if (value.empty())
            {
                throw Error("checkpoint_dir= names no folder");
            }
            data_->folder.emplace(value, *data_->comm);
        }
    }
}

int Job::rank() const
{
    return data_->comm ? data_->comm->rank() : 0;
}

int Job::size() const
{
    return data_->comm ? data_->comm->size() : 1;
}

int Job::version() const
{
    return data_->latest.version;
}

std::optional<Communicator> Job::beginCall(const Prepare& prepare)
{
    data_->dieIfDue(rank(), data_->calls++);
    if (prepare)
    {
        prepare();
    }
    return data_->comm ? std::optional(data_->comm->comm()) : std::nullopt;
}

void Job::checkRoot(int root) const
{
    if (root < 0 || root >= size())
    {
        throw Error("broadcast: the root {} is not among the job's {} ranks", root, size());
    }
}

std::pair<std::vector<std::int64_t>, std::vector<std::int64_t>>
Job::shareSlices(std::size_t total, std::size_t begin, std::size_t mine, Location where) const
{
    std::vector<std::array<std::size_t, 3>> slices(size(), {total, begin, mine});
    if (!data_->comm)
    {
        // Alone, the data stays as it is, whatever the caller believes of other ranks.
        return {};
    }
    Pstream::allGatherList(slices, UPstream::msgType(), *data_->comm, where);
    std::vector<std::int64_t> sizes;
    std::vector<std::int64_t> offsets;
    std::size_t next = 0;
    for (const auto& [itsTotal, itsBegin, itsSize] : slices)
    {
        const bool last = std::ssize(sizes) + 1 == size();
        const std::size_t room = slices[0][0] - next;
        if (itsTotal != slices[0][0] || itsBegin != next || itsSize > room || (last && itsSize != room))
        {
            throw Error(
                "allgather: rank {} gives {} items from {} of {}, but slices must lie in rank order and fill "
                "the array: {} of {} come before it",
                sizes.size(), itsSize, itsBegin, itsTotal, next, slices[0][0]);
        }
        offsets.push_back(static_cast<std::int64_t>(next));
        sizes.push_back(static_cast<std::int64_t>(itsSize));
        next += itsSize;
    }
    return {sizes, offsets};
}

void Job::checkPointBytes(Bytes global, std::optional<Bytes> local, Location where)
{
    Data& d = *data_;
    const int call = d.calls++;
    const auto halfWay = [&] { d.dieIfDue(rank(), call); };
    detail::Checkpoint next{d.latest.version + 1};
    if (d.folder)
    {
        d.folder->store(next.version, global, local, halfWay, where);
    }
    else
    {
        halfWay();
        next.global.assign(global.begin(), global.end());
        if (local)
        {
            next.local.emplace(local->begin(), local->end());
        }
        if (d.comm)
        {
            UPstream::barrier(*d.comm, where);
        }
    }
    d.latest = std::move(next);
    d.calls = 0;
}

Job::Stored Job::loadBytes(bool withLocal, Location where)
{
    detail::Checkpoint& latest = data_->latest;
    if (data_->folder)
    {
        latest = data_->folder->load(withLocal, where);
    }
    data_->calls = 0;
    return {latest.global, withLocal && latest.local ? std::optional<Bytes>(*latest.local) : std::nullopt};
}

} // namespace halocline
