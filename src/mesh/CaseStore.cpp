#include <mesh/CaseStore.hpp>

#include <Pstream/collectives.hpp>
#include <Pstream/output.hpp>

#include <algorithm>
#include <cmath>

namespace halocline
{
namespace
{

/// The text of the lowest rank that has any. Collective.
std::string firstComplaint(std::string mine)
{
    const int rank = returnReduce(mine.empty() ? UPstream::nProcs() : UPstream::myProcNo(), minOp<int>());
    if (rank < UPstream::nProcs())
    {
        Pstream::broadcast(mine, UPstream::worldComm, rank);
    }
    return mine;
}

/// Every rank's names, sorted and once each. Collective.
std::vector<std::string> unionOverRanks(std::vector<std::string> names)
{
    std::sort(names.begin(), names.end());
    const auto unite = [](const std::vector<std::string>& a, const std::vector<std::string>& b)
    {
        std::vector<std::string> both;
        std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
        return both;
    };
    return returnReduce(names, unite);
}

Instant findStartTime(const Time& time, const std::vector<Instant>& times)
{
    const auto distance = [&](const Instant& instant) { return std::abs(instant.value - time.value()); };
    Instant nearest = std::ranges::min(times, {}, distance);
    if (distance(nearest) > 0.01 * time.deltaT() && nearest.name != time.name())
    {
        throw time.controlDict().error(
            "startTime", fmt::format("there is no time {}; the nearest is {}", time.name(), nearest.name));
    }
    return nearest;
}

} // namespace

CaseStore::CaseStore(std::filesystem::path folder, bool shared) : folder_(std::move(folder)), shared_(shared)
{
}

CaseStore::~CaseStore() = default;

bool CaseStore::tendsFolder() const
{
    return !shared_ || UPstream::master();
}

bool CaseStore::hasField(const std::string& time, const std::string& name) const
{
    const std::filesystem::path file = folder_ / time / name;
    const bool found = tendsFolder() && fileExists(file);
    if (!returnReduce(found, orOp<bool>()))
    {
        return false;
    }
    if (const std::string missing = firstComplaint(found || shared_ ? "" : file.string()); !missing.empty())
    {
        throw Error("{} is missing, although other ranks have this field", missing);
    }
    return true;
}

std::vector<Instant> CaseStore::times() const
{
    std::vector<std::string> names;
    for (const Instant& time : tendsFolder() ? listTimes(folder_) : std::vector<Instant>())
    {
        names.push_back(time.name);
    }
    std::vector<Instant> times;
    for (const std::string& name : unionOverRanks(std::move(names)))
    {
        times.push_back({std::strtod(name.c_str(), nullptr), name});
    }
    std::ranges::sort(times, {}, [](const Instant& time) { return std::tie(time.value, time.name); });
    return times;
}

std::string CaseStore::whyNotWhole(const Instant& time, const std::vector<std::string>& required) const
{
    const std::filesystem::path folder = folder_ / time.name;
    std::string reason = firstComplaint(tendsFolder() ? halocline::whyNotWhole(folder, required) : "");
    if (!reason.empty() || shared_)
    {
        return reason;
    }
    for (const std::string& name : unionOverRanks(listFields(folder)))
    {
        reason = fileExists(folder / name) ? reason : fmt::format("{} is missing", (folder / name).string());
    }
    return firstComplaint(reason);
}

void CaseStore::start(Time& time, const std::vector<std::string>& required)
{
    if (tendsFolder())
    {
        StagedDirectory::clearLeftovers(folder_);
    }
    std::vector<Instant> candidates = times();
    if (candidates.empty())
    {
        throw Error("{}: there is no time folder to start from{}", folder_.string(),
                    std::filesystem::exists(time.caseFolder() / "0.orig") ? "; copy 0.orig to 0" : "");
    }
    const auto from = time.controlDict().getOr<std::string>("startFrom", "latestTime");
    // The first time has nothing to fall back on, and reading it names any fault.
    for (; from == "latestTime" && candidates.size() > 1; candidates.pop_back())
    {
        const std::string reason = whyNotWhole(candidates.back(), required);
        if (reason.empty())
        {
            break;
        }
        Info << "Passing over time " << candidates.back().name << ", which is not whole: " << reason << nl;
        passedOver_.push_back(candidates.back().name);
    }
    const Instant chosen = from == "latestTime"  ? candidates.back()
                           : from == "firstTime" ? candidates.front()
                                                 : findStartTime(time, candidates);
    startName_ = chosen.name;

    // One reader, so that the ranks' clocks cannot differ.
    std::string state;
    const std::filesystem::path stateFile = folder_ / chosen.name / "uniform/time";
    if (UPstream::master())
    {
        for (const Instant& earlier : candidates)
        {
            if (const auto mesh = folder_ / earlier.name / "polyMesh";
                earlier.value <= chosen.value && fileExists(mesh / "points"))
            {
                throw Error(
                    "{}: a mesh in a time folder (a moving or rewritten mesh) is not supported; to use it, "
                    "move it to constant/polyMesh",
                    mesh.string());
            }
        }
        state = fileExists(stateFile) ? Dictionary::read(stateFile).toString() : "";
    }
    Pstream::broadcast(state);
    time.start(chosen, Dictionary::parse(state, stateFile.string()));
}

void CaseStore::write(const Time& time, const std::vector<FieldFile>& fields)
{
    const std::filesystem::path target = folder_ / time.name();
    std::optional<StagedDirectory> staged;
    if (tendsFolder())
    {
        staged.emplace(target);
    }
    if (shared_)
    {
        UPstream::barrier();
    }
    writeFields(StagedDirectory::stagingPath(target), fields, time.writeOptions());
    // Before the first step the fields are initial conditions, which leave the clock as it is.
    if (staged && time.name() != startName_)
    {
        std::vector<std::string> names;
        std::ranges::transform(fields, std::back_inserter(names), &FieldFile::name);
        Dictionary state = time.state();
        state.editDict("halocline").set("fields", names);
        writeDictionary(staged->path() / "uniform/time", state);
    }

    // No rank touches what exists until all have their data on disk, and none commits until no rank
    // has a folder of this name that could be taken for a part of the new time.
    UPstream::barrier();
    if (staged)
    {
        makeWay(time.name());
    }
    UPstream::barrier();
    if (staged)
    {
        staged->commit(StagedDirectory::Existing::merge);
    }
    purge(time.name(), time.purgeWrite());
}

void CaseStore::makeWay(const std::string& name)
{
    const std::filesystem::path target = folder_ / name;
    const bool passedOver = std::erase(passedOver_, name) > 0;
    if (!std::filesystem::exists(target))
    {
        return;
    }
    if (passedOver)
    {
        std::filesystem::path aside = folder_ / (name + ".incomplete");
        for (int copy = 2; std::filesystem::exists(aside); ++copy)
        {
            aside = folder_ / fmt::format("{}.incomplete{}", name, copy);
        }
        std::filesystem::rename(target, aside);
    }
    else if (!shared_ && name != startName_)
    {
        writeTextFile(target / replacementMark, "");
    }
}

void CaseStore::purge(const std::string& written, int keep)
{
    if (written != startName_ && (written_.empty() || written_.back() != written))
    {
        written_.push_back(written);
    }
    // As in OpenFOAM, only what this run wrote while purging was on is ever removed.
    if (keep == 0)
    {
        written_.clear();
    }
    const bool due = std::cmp_greater(written_.size(), keep);
    if (due && tendsFolder())
    {
        syncDirectory(folder_ / written);
    }
    UPstream::barrier();
    for (; std::cmp_greater(written_.size(), keep); written_.pop_front())
    {
        if (tendsFolder())
        {
            removeDirectory(folder_ / written_.front());
        }
    }
}

} // namespace halocline
