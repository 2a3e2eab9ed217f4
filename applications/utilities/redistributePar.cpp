#include <Pstream/UPstream.hpp>
#include <Pstream/output.hpp>
#include <decomposition/detail/transfer.hpp>
#include <io/Arguments.hpp>

using namespace halocline;
using namespace halocline::decomposition;

namespace
{

Recipe chooseRecipe(const Arguments& arguments)
{
    const std::filesystem::path& folder = arguments.caseFolder();
    const bool named = arguments.found("decomposeParDict");
    const std::filesystem::path file =
        folder / (named ? arguments.text("decomposeParDict") : "system/decomposeParDict");
    if (fileExists(file) ? !arguments.found("parts") : named)
    {
        return Recipe::read(file, folder);
    }
    const int nParts = arguments.getOr("parts", UPstream::nProcs());
    if (nParts < 1)
    {
        throw Error("-parts must be at least 1");
    }
    return Recipe::forParts(nParts, file, folder);
}

/// All whole times, unless some are selected.
std::vector<Instant> timesToCarry(const Arguments& arguments, const CaseSource& source)
{
    std::vector<Instant> times = source.times();
    if (arguments.selectsTimes() || arguments.found("noZero"))
    {
        times = arguments.selectTimes(times);
        if (times.empty())
        {
            throw Error("{} has none of the selected times", source.caseFolder().string());
        }
    }
    std::erase_if(times,
                  [&](const Instant& time)
                  {
                      const std::string reason = source.whyNotWhole(time.name);
                      if (!reason.empty() && arguments.selectsTimes())
                      {
                          throw Error("time {} is not whole: {}", time.name, reason);
                      }
                      Info << (reason.empty() ? ""
                                              : fmt::format("Passing over time {}: {}\n", time.name, reason));
                      return !reason.empty();
                  });
    return times;
}

void redistribute(const Arguments& arguments)
{
    const std::filesystem::path& folder = arguments.caseFolder();
    ProcessorUpdate::finishInterrupted(folder);
    if (arguments.found("reconstruct") && (arguments.found("decompose") || arguments.found("parts")))
    {
        throw Error("-reconstruct makes a whole case, so it takes neither -decompose nor -parts");
    }
    if (arguments.found("reconstruct"))
    {
        PartsSource source(folder);
        writeWhole(source, timesToJoin(arguments, source), {});
    }
    else if (arguments.found("decompose") || !isDecomposed(folder))
    {
        if (!arguments.found("overwrite"))
        {
            refuseProcessorFolders(folder, "-overwrite");
        }
        WholeSource source(folder);
        const Recipe recipe = chooseRecipe(arguments);
        writeParts(source, recipe, timesToCarry(arguments, source), {});
    }
    else
    {
        PartsSource source(folder);
        const Recipe recipe = chooseRecipe(arguments);
        const std::vector<Instant> times = timesToCarry(arguments, source);
        const std::string leftOver = source.firstLeftOver(times);
        Info << (leftOver.empty() ? ""
                                  : fmt::format("Not everything is carried over, such as {}\n", leftOver));
        using Old = ProcessorUpdate::Old;
        writeParts(source, recipe, times,
                   {.old = leftOver.empty() ? Old::remove : Old::setAside, .sync = true});
    }
    Info << "End\n";
}

} // namespace

int main(int argc, char** argv)
{
    return runProgram(
        argc, argv,
        {.name = "redistributePar",
         .summary = "Takes a case from N parts to M, or to or from a whole one, on any number of ranks.",
         .parallel = true,
         .selectsTimes = true,
         .options = {{"parts", "M",
                      "The new number of parts; otherwise decomposeParDict's, or else the number of ranks"},
                     {"decompose", "", "Start from the whole case, even if there are processor folders"},
                     {"overwrite", "", "With -decompose, replace the processor folders that are there"},
                     {"reconstruct", "", "Write whole-case files, and leave the processor folders"},
                     {"newTimes", "",
                      "With -reconstruct, only the times that the whole case does not have yet"},
                     {"decomposeParDict", "FILE", "Another decomposeParDict, from the case's folder"}}},
        redistribute);
}
