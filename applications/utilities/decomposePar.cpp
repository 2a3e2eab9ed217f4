#include <Pstream/output.hpp>
#include <decomposition/detail/transfer.hpp>
#include <io/Arguments.hpp>

using namespace halocline;
using namespace halocline::decomposition;

namespace
{

std::vector<Instant> timesToSplit(const Arguments& arguments, const WholeSource& source)
{
    if (arguments.selectsTimes())
    {
        std::vector<Instant> times = arguments.selectTimes(source.times());
        if (times.empty())
        {
            throw Error("{} has none of the selected times", source.caseFolder().string());
        }
        return times;
    }
    std::vector<Instant> times = source.times();
    const std::vector<Instant> start = source.startTime();
    std::erase_if(times,
                  [&](const Instant& time)
                  {
                      const bool wanted = std::ranges::count(start, time) > 0 ||
                                          (time.value == 0 && arguments.found("withZero"));
                      return !wanted || (time.value == 0 && arguments.found("noZero"));
                  });
    if (times.empty())
    {
        Info << "There are no fields to decompose at the start time\n";
    }
    return times;
}

void decompose(const Arguments& arguments)
{
    const std::filesystem::path& folder = arguments.caseFolder();
    ProcessorUpdate::finishInterrupted(folder);
    WholeSource source(folder);
    const bool copyZero = arguments.found("copyZero");
    const bool meshOnly = copyZero || arguments.found("no-fields");
    if (copyZero && !is_directory(folder / "0"))
    {
        throw Error("-copyZero: there is no folder {}", (folder / "0").string());
    }
    if (arguments.found("fields"))
    {
        if (meshOnly || arguments.found("force") || arguments.found("cellDist"))
        {
            throw Error("-fields keeps the decomposition that is there, so it takes none of -force, "
                        "-cellDist, -copyZero and -no-fields");
        }
        writePartFields(source, timesToSplit(arguments, source));
    }
    else
    {
        if (!arguments.found("force"))
        {
            refuseProcessorFolders(folder, "-force");
        }
        const std::string file = arguments.found("decomposeParDict") ? arguments.text("decomposeParDict")
                                                                     : "system/decomposeParDict";
        const Recipe recipe = Recipe::read(folder / file, folder);
        writeParts(source, recipe, meshOnly ? std::vector<Instant>() : timesToSplit(arguments, source),
                   {.cellDist = arguments.found("cellDist"), .copyZero = copyZero});
    }
    Info << "End\n";
}

} // namespace

int main(int argc, char** argv)
{
    return runProgram(
        argc, argv,
        {.name = "decomposePar",
         .summary = "Splits a case's mesh and fields into processor folders. With no time selected, it takes "
                    "the one that controlDict starts from.",
         .selectsTimes = true,
         .options = {{"force", "", "Replace the processor folders that are there"},
                     {"fields", "", "Split only fields, into the processor folders that are there"},
                     {"no-fields", "", "Split only the mesh"},
                     {"copyZero", "", "Split only the mesh, and copy the folder 0 into each part as it is"},
                     {"cellDist", "",
                      "Write each cell's part, as a field and as a list for the method manual"},
                     {"decomposeParDict", "FILE", "Another decomposeParDict, from the case's folder"}}},
        decompose);
}
