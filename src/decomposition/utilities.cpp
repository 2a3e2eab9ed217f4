#include <decomposition/utilities.hpp>

#include <Pstream/UPstream.hpp>
#include <Pstream/output.hpp>
#include <decomposition/detail/cases/transfer.hpp>

namespace halocline
{
namespace
{

namespace fs = std::filesystem;
using decomposition::CaseSource;
using decomposition::PartsSource;
using decomposition::ProcessorUpdate;
using decomposition::Recipe;
using decomposition::WholeSource;

void refuseProcessorFolders(const fs::path& caseFolder, std::string_view option,
                            std::string_view replaced = "them and all that they hold")
{
    if (const std::vector<fs::path> folders = listProcessorFolders(caseFolder); !folders.empty())
    {
        throw Error("{} already has processor folders, such as {}; {} replaces {}", caseFolder.string(),
                    folders.front().filename().string(), option, replaced);
    }
}

/// Whether the processor folders hold other regions, which then stay. Replacing the default one replaces all.
bool goesBesideOtherRegions(const fs::path& caseFolder, const std::string& region)
{
    const fs::path first = processorFolder(caseFolder, 0);
    if (!is_directory(first / "constant") || (region.empty() && exists(meshFolderIn(first))))
    {
        return false;
    }
    return std::ranges::any_of(fs::directory_iterator(first / "constant"),
                               [&](const fs::path& entry)
                               {
                                   return entry.filename() == "polyMesh" ||
                                          (entry.filename() != region && exists(entry / "polyMesh"));
                               });
}

std::vector<Instant> chosenTimes(const TimeChoice& choice, const CaseSource& source)
{
    std::vector<Instant> times = choice(source.times().all());
    if (times.empty())
    {
        throw Error("{} has none of the selected times", source.caseFolder().string());
    }
    return times;
}

std::vector<Instant> timesToSplit(const DecomposeSettings& settings, const WholeSource& source)
{
    if (settings.times)
    {
        return chosenTimes(settings.times, source);
    }
    std::vector<Instant> times = source.times().all();
    const Instant start = times.empty() ? Instant() : source.startTime();
    std::erase_if(times, [&](const Instant& time)
                  { return !(time.value == 0 && settings.zero ? *settings.zero : time == start); });
    if (times.empty())
    {
        Info << "There are no fields to decompose at the start time\n";
    }
    return times;
}

std::vector<Instant> timesToJoin(const ReconstructSettings& settings, const PartsSource& source)
{
    std::vector<Instant> times = settings.times ? settings.times(source.times().all()) : source.times().all();
    if (times.empty() && settings.needsTimes)
    {
        throw Error("the processor folders of {} have none of the selected times",
                    source.caseFolder().string());
    }
    const std::vector<Instant> present = settings.onlyNewTimes
                                             ? WholeSource(source.caseFolder(), source.region()).times().all()
                                             : std::vector<Instant>();
    std::erase_if(times,
                  [&](const Instant& time)
                  {
                      return (time.value == 0 && !settings.times) ||
                             std::ranges::binary_search(present, time.value, {}, &Instant::value);
                  });
    if (times.empty())
    {
        Info << "There are no times to reconstruct; time 0 is taken only with -withZero\n";
    }
    return times;
}

/// As for a solver, the first time has nothing to fall back on, and reading it names any fault.
std::vector<Instant> timesToCarry(const RedistributeSettings& settings, const CaseSource& source)
{
    std::vector<Instant> times;
    for (const Instant& time : settings.times ? chosenTimes(settings.times, source) : source.times().all())
    {
        const std::string reason = source.whyIncomplete(time.name);
        const bool first = time == source.times().all().front() && !source.times().fields(time.name).empty();
        if (reason.empty())
        {
            times.push_back(time);
        }
        else if (settings.needsCompleteTimes || first)
        {
            throw Error("time {} is incomplete: {}", time.name, reason);
        }
        else
        {
            Info << "Passing over time " << time.name << ", which is incomplete: " << reason << nl;
        }
    }
    return times;
}

Recipe recipeFor(const RedistributeSettings& settings, const fs::path& caseFolder)
{
    const fs::path file = caseFolder / settings.dictionary.value_or("system/decomposeParDict");
    if (fileExists(file) ? !settings.nParts : settings.dictionary.has_value())
    {
        return Recipe::read(file, caseFolder);
    }
    if (settings.nParts.value_or(1) < 1)
    {
        throw Error("the number of parts must be at least 1");
    }
    return Recipe::forParts(settings.nParts.value_or(UPstream::nProcs()), file, caseFolder);
}

} // namespace

void decomposeCase(const fs::path& caseFolder, const DecomposeSettings& settings)
{
    using Content = DecomposeSettings::Content;
    const auto locks = lockCase(caseFolder);
    ProcessorUpdate::finishInterrupted(caseFolder);
    WholeSource source(caseFolder, settings.region);
    if (settings.content == Content::fields)
    {
        decomposition::writePartFields(source, timesToSplit(settings, source));
        return;
    }
    if (settings.content == Content::meshAndZero && !is_directory(caseFolder / "0"))
    {
        throw Error("there is no folder {} to copy", (caseFolder / "0").string());
    }
    const bool beside = goesBesideOtherRegions(caseFolder, settings.region);
    if (!settings.replace &&
        (!beside || exists(meshFolderIn(processorFolder(caseFolder, 0), settings.region))))
    {
        beside ? refuseProcessorFolders(caseFolder, "-force", "the region's parts in them")
               : refuseProcessorFolders(caseFolder, "-force");
    }
    const Recipe recipe = Recipe::read(settings.dictionary ? caseFolder / *settings.dictionary
                                                           : Recipe::fileOf(caseFolder, settings.region),
                                       caseFolder, settings.region);
    if (const int nParts = beside ? CaseLayout::onMaster(caseFolder).nParts() : recipe.nParts;
        nParts != recipe.nParts)
    {
        throw Error("the other regions of {} are in {} parts, so this one cannot be in {}",
                    caseFolder.string(), nParts, recipe.nParts);
    }
    decomposition::writeParts(source, recipe,
                              settings.content == Content::meshAndFields ? timesToSplit(settings, source)
                                                                         : std::vector<Instant>(),
                              {.old = beside ? ProcessorUpdate::Old::merge : ProcessorUpdate::Old::remove,
                               .cellDist = settings.cellDist,
                               .copyZero = settings.content == Content::meshAndZero});
}

void reconstructCase(const fs::path& caseFolder, const ReconstructSettings& settings)
{
    const auto locks = lockCase(caseFolder, {CaseLock::Files::whole});
    ProcessorUpdate::finishInterrupted(caseFolder);
    PartsSource source(caseFolder, settings.region);
    decomposition::writeWhole(source, timesToJoin(settings, source), settings.fields);
}

void redistributeCase(const fs::path& caseFolder, const RedistributeSettings& settings)
{
    const auto locks = lockCase(caseFolder);
    ProcessorUpdate::finishInterrupted(caseFolder);
    if (settings.fromWhole || !isDecomposed(caseFolder))
    {
        if (!settings.replace)
        {
            refuseProcessorFolders(caseFolder, "-overwrite");
        }
        WholeSource source(caseFolder);
        const Recipe recipe = recipeFor(settings, caseFolder);
        decomposition::writeParts(source, recipe, timesToCarry(settings, source), {});
        return;
    }
    PartsSource source(caseFolder);
    const Recipe recipe = recipeFor(settings, caseFolder);
    const std::vector<Instant> times = timesToCarry(settings, source);
    const std::string leftOver = source.firstLeftOver(times);
    Info << (leftOver.empty() ? "" : fmt::format("Not everything is carried over, such as {}\n", leftOver));
    using Old = ProcessorUpdate::Old;
    decomposition::writeParts(source, recipe, times,
                              {.old = leftOver.empty() ? Old::remove : Old::setAside, .sync = true});
}

} // namespace halocline
