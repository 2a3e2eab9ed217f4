// Recording the profile.

#include <Pstream/diagnosis/profile.hpp>
#include <Pstream/transport/Collective.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace halocline::detail::diagnosis::profile
{
namespace
{

/// Over all ranks. At about 150 bytes each, the timeline stays near 30 MB.
constexpr std::size_t mostEvents = 200000;

struct Recorder
{
    std::mutex mutex;
    double origin = 0;
    std::uint16_t threads = 0;
    RankProfile profile;

    /// By the addresses of the call's name and place.
    std::map<std::pair<const void*, const void*>, std::uint32_t> siteNumbers;

    /// By the timer above, and the name.
    std::map<std::pair<int, std::string>, int> timerNumbers;
};

Recorder& recorder()
{
    static Recorder& instance = *new Recorder;
    return instance;
}

/// The public call that a thread is in. Calls that it makes in turn count as part of it.
struct Current
{
    int depth = 0;
    std::uint16_t thread = 0;
    std::uint32_t site = 0;
    double start = 0;

    /// A collective has given its bytes, so the messages that carry them add none.
    bool counted = false;

    /// All that the thread has waited.
    double waiting = 0;
};

struct RunningTimer
{
    int number;
    double start;
    double waitingBefore;
};

std::vector<RunningTimer>& runningTimers()
{
    static thread_local std::vector<RunningTimer> timers;
    return timers;
}

Current& current()
{
    static constinit thread_local Current call;
    return call;
}

template<class Update>
void updateSite(const Update& update)
{
    if (current().depth > 0)
    {
        const std::lock_guard lock(recorder().mutex);
        update(recorder().profile, recorder().profile.sites[current().site]);
    }
}

void keepLongest(RankProfile& profile, std::size_t count)
{
    if (std::vector<Event>& events = profile.events; events.size() > count)
    {
        std::ranges::nth_element(events, events.begin() + static_cast<std::ptrdiff_t>(count), std::greater(),
                                 &Event::seconds);
        profile.dropped += events.size() - count;
        events.resize(count);
    }
}

std::size_t eventsOfRank()
{
    return std::max<std::size_t>(mostEvents / session().baseSize, 1);
}

/// The recorder must be locked.
void recordEvent(double start, double end, bool isTimer, std::uint32_t site)
{
    Recorder& state = recorder();
    Current& mine = current();
    mine.thread = mine.thread == 0 ? ++state.threads : mine.thread;
    state.profile.events.push_back(
        {start - state.origin, static_cast<float>(end - start), mine.thread, isTimer, site});
    if (state.profile.events.size() >= 2 * eventsOfRank())
    {
        keepLongest(state.profile, eventsOfRank());
    }
}

void writeFile(const std::filesystem::path& path, const std::string& text)
{
    std::ofstream file(path, std::ios::binary);
    if (!(file << text << std::flush))
    {
        warn(fmt::format("the profile's file {} cannot be written", path.string()));
    }
}

} // namespace

void start()
{
    // The first trace reads the line tables, which takes long enough to show in whichever timer it fell.
    static_cast<void>(usersLine(Stack::here()));
    // Hosts' clocks differ, so all count from one barrier.
    if (session().running)
    {
        mpi(Call{"init", {}, Location::current()}, MPI_Barrier, session().control);
    }
    recorder().origin = now();
}

void enter(const Call& call)
{
    Current& mine = current();
    if (mine.depth++ > 0)
    {
        return;
    }
    const CallPlace& place = placeOfCall(call.where);
    Recorder& state = recorder();
    const std::lock_guard lock(state.mutex);
    std::vector<Site>& sites = state.profile.sites;
    const auto [entry, isNew] =
        state.siteNumbers.try_emplace({call.name, &place}, static_cast<std::uint32_t>(sites.size()));
    if (isNew)
    {
        Site& site = sites.emplace_back();
        site.name = call.name;
        site.place = place.text;
    }
    mine.site = entry->second;
    mine.counted = false;
    ++sites[mine.site].calls;
    mine.start = now();
}

void leave()
{
    Current& mine = current();
    if (--mine.depth > 0)
    {
        return;
    }
    const double end = now();
    const std::lock_guard lock(recorder().mutex);
    recordEvent(mine.start, end, false, mine.site);
}

void startTimer(std::string name)
{
    std::vector<RunningTimer>& running = runningTimers();
    const int above = running.empty() ? -1 : running.back().number;
    Recorder& state = recorder();
    const std::lock_guard lock(state.mutex);
    std::vector<Timer>& timers = state.profile.timers;
    const auto [entry, isNew] =
        state.timerNumbers.try_emplace({above, std::move(name)}, static_cast<int>(timers.size()));
    if (isNew)
    {
        timers.push_back({entry->first.second, above});
    }
    running.push_back({entry->second, now(), current().waiting});
}

void stopTimer()
{
    const double end = now();
    const RunningTimer run = runningTimers().back();
    runningTimers().pop_back();
    const std::lock_guard lock(recorder().mutex);
    Timer& timer = recorder().profile.timers[run.number];
    ++timer.calls;
    timer.seconds += end - run.start;
    timer.waiting += current().waiting - run.waitingBefore;
    recordEvent(run.start, end, true, run.number);
}

void collective(const Signature& signature)
{
    updateSite(
        [&](RankProfile& profile, Site& site)
        {
            ++profile.collectives;
            profile.reductions += signature.reduction != nullptr || signature.op != 0 ? 1 : 0;
            site.bytes += signature.bytes;
        });
    current().counted = signature.bytes != 0;
}

void sent(int to, std::size_t bytes)
{
    updateSite(
        [&](RankProfile& profile, Site& site)
        {
            site.bytes += current().counted ? 0 : bytes;
            Traffic& traffic = profile.sentTo[to];
            ++traffic.messages;
            traffic.bytes += bytes;
        });
}

void waited(double seconds, int forRank)
{
    current().waiting += seconds;
    updateSite(
        [&](RankProfile& /*profile*/, Site& site)
        {
            site.waiting += seconds;
            if (forRank >= 0)
            {
                site.waitingFor[forRank] += seconds;
            }
        });
}

void write(const Call& call)
{
    while (!runningTimers().empty())
    {
        stopTimer();
    }
    recorder().timerNumbers.clear();
    RankProfile mine = std::exchange(recorder().profile, {});
    recorder().siteNumbers.clear();
    mine.seconds = now() - recorder().origin;
    keepLongest(mine, eventsOfRank());
    std::vector<RankProfile> ranks;
    for (const std::string& text : session().running ? gatherText(call, *session().base, encode(mine), false)
                                                     : std::vector{encode(mine)})
    {
        ranks.push_back(decode<RankProfile>(text));
    }
    if (ranks.empty())
    {
        return;
    }
    // A finished run is not failed for its profile's sake: the table is printed whatever becomes of the
    // files.
    const std::filesystem::path folder = session().settings.profileFolder;
    const std::string table = siteTable(ranks);
    fmt::print("\nCommunication profile of {} rank{}, written to {}\n{}", ranks.size(),
               ranks.size() == 1 ? "" : "s", folder.string(), table);
    const std::string timers = timerTable(ranks);
    if (!timers.empty())
    {
        fmt::print("\nWhere the time goes\n{}", timers);
    }
    std::fflush(stdout);
    std::error_code error;
    if (create_directories(folder, error); error)
    {
        warn(fmt::format("the profile's folder {} cannot be made: {}", folder.string(), error.message()));
        return;
    }
    writeFile(folder / "sites.txt", table);
    writeFile(folder / "timers.txt", timers);
    writeFile(folder / "ranks.tsv", rankTable(ranks));
    writeFile(folder / "timeline.json", timeline(ranks));
    writeFile(folder / "traffic.svg", trafficPicture(ranks));
}

} // namespace halocline::detail::diagnosis::profile
