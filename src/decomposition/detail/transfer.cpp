#include <decomposition/detail/transfer.hpp>

#include <Pstream/output.hpp>
#include <Pstream/reduce.hpp>
#include <decomposition/detail/MasterWriter.hpp>
#include <decomposition/detail/MeshSplitter.hpp>
#include <decomposition/detail/runEach.hpp>
#include <mesh/MeshFiles.hpp>

namespace halocline::decomposition
{
namespace
{

namespace fs = std::filesystem;

/// Deals parts out to the ranks in turn, as MeshSplitter does.
struct Rounds
{
    int nParts;
    fs::path root;

    int count() const { return (nParts - 1) / UPstream::nProcs() + 1; }

    /// Nothing if this rank has no part in the round.
    std::optional<fs::path> folder(int round) const
    {
        const int part = round * UPstream::nProcs() + UPstream::myProcNo();
        return part < nParts ? std::optional(processorFolder(root, part)) : std::nullopt;
    }
};

std::string spaced(const std::vector<std::string>& names)
{
    std::string text;
    for (const std::string& name : names)
    {
        text += ' ' + name;
    }
    return text;
}

void announce(const Instant& time, const TimeContents& contents)
{
    Info << "Time = " << time.name << ':' << spaced(contents.fields) << nl;
    if (!contents.others.empty())
    {
        Info << "Warning: only cell and face fields are carried, which leaves out:" << spaced(contents.others)
             << nl;
    }
}

void splitTimes(const CaseSource& source, const std::vector<Instant>& times, const WholeShape& shape,
                const std::vector<PartMap>& parts, const Rounds& rounds)
{
    const WriteOptions options = source.writeOptions();
    for (const Instant& time : times)
    {
        const TimeContents contents = source.contents(time.name);
        announce(time, contents);
        for (int round = 0; round < rounds.count() && rounds.folder(round); ++round)
        {
            source.copyUniform(time.name, *rounds.folder(round) / time.name);
        }
        const auto splitField = [&](int number)
        {
            const FieldSlice whole = source.readField(time.name, contents.fields[number]);
            runEach(rounds.count(),
                    [&](int round)
                    {
                        const FieldFile field = whole.split(parts[round], shape);
                        if (const auto folder = rounds.folder(round))
                        {
                            field.write(*folder / time.name, options);
                        }
                    });
        };
        runEach(static_cast<int>(contents.fields.size()), splitField, fieldsAtOnce);
    }
}

std::vector<PartMap> splitMesh(const MeshSlice& mesh, const Array<label>& cellParts, const Rounds& rounds,
                               const WriteOptions& options)
{
    const MeshSplitter splitter(mesh, cellParts, rounds.nParts);
    std::vector<PartMap> parts(rounds.count());
    runEach(rounds.count(),
            [&](int round)
            {
                const MeshPart part = splitter.part(round);
                if (const auto folder = rounds.folder(round))
                {
                    writePolyMesh(meshFolder(*folder), part.mesh, options);
                    writeProcAddressing(meshFolder(*folder), part.addressing, options);
                }
                parts[round] = PartMap::of(part, mesh);
            });

    globalLabel nShared = 0;
    for (const PartMap& part : parts)
    {
        nShared += std::ssize(part.valueCells);
    }
    Info << "Number of processor faces = " << returnReduce(nShared, sumOp<globalLabel>()) / 2 << nl;
    return parts;
}

void writeCellDist(const fs::path& caseFolder, const std::string& time, const WholeShape& shape,
                   const Array<label>& cellParts, const WriteOptions& options)
{
    MasterWriter writer;
    const NumberList list = writer.share(NumberList::viewOf<label>(cellParts));
    writer.run(
        [&] { writeListFile(caseFolder / "constant" / "cellDecomposition", list, options, {"labelList"}); });

    FieldFile field{"cellDist", "volScalarField", {}};
    field.content.set("dimensions", Dimensions{});
    field.content.set("internalField", "nonuniform",
                      NumberList(ItemType::scalars, Array<scalar>(cellParts.begin(), cellParts.end())));
    for (const PolyPatch& patch : shape.patches)
    {
        const bool constrains = patch.type == "empty" || patch.type == "wedge" ||
                                patch.type.starts_with("cyclic") || patch.type.starts_with("symmetry");
        field.content.editDict("boundaryField")
            .editDict(patch.name)
            .set("type", constrains ? patch.type : "zeroGradient");
    }
    FieldSlice(std::move(field)).write(caseFolder / time, options);
    Info << "Wrote constant/cellDecomposition and " << time << "/cellDist\n";
}

/// Has all ranks fill a folder that the master stages. Collective.
void writeStaged(const fs::path& target, const std::function<void(const fs::path&)>& write)
{
    std::optional<StagedDirectory> staged;
    if (UPstream::master())
    {
        staged.emplace(target);
    }
    write(StagedDirectory::stagingPath(target));
    if (staged)
    {
        staged->commit(StagedDirectory::Existing::merge);
    }
}

void joinTime(const PartsSource& source, const Instant& time, const TimeContents& contents,
              const WriteOptions& options)
{
    announce(time, contents);
    writeStaged(source.caseFolder() / time.name,
                [&](const fs::path& folder)
                {
                    runEach(
                        static_cast<int>(contents.fields.size()), [&](int i)
                        { source.readField(time.name, contents.fields[i]).write(folder, options); },
                        fieldsAtOnce);
                    if (UPstream::master())
                    {
                        source.copyUniform(time.name, folder);
                    }
                });
}

} // namespace

void refuseProcessorFolders(const fs::path& caseFolder, std::string_view option)
{
    if (const std::size_t count = listProcessorFolders(caseFolder).size(); count > 0)
    {
        throw Error("{} already has {} processor folders; {} replaces them and all that they hold",
                    caseFolder.string(), count, option);
    }
}

void writeParts(CaseSource& source, const Recipe& recipe, const std::vector<Instant>& times,
                const SplitOptions& options)
{
    MeshSlice mesh = source.readMesh();
    const WholeShape shape = mesh.shape;
    const Array<label> cellParts = partition(mesh, recipe);

    ProcessorUpdate update(source.caseFolder());
    const Rounds rounds{recipe.nParts, update.path()};
    const std::vector<PartMap> parts = splitMesh(mesh, cellParts, rounds, source.writeOptions());
    mesh = MeshSlice();
    splitTimes(source, times, shape, parts, rounds);
    for (int round = 0; options.copyZero && round < rounds.count() && rounds.folder(round); ++round)
    {
        copyFiles(source.caseFolder() / "0", *rounds.folder(round) / "0");
    }
    for (int round = 0; options.sync && round < rounds.count() && rounds.folder(round); ++round)
    {
        syncDirectory(*rounds.folder(round));
    }
    update.commit(options.old);
    if (options.cellDist)
    {
        writeCellDist(source.caseFolder(), times.empty() ? "0" : times.front().name, shape, cellParts,
                      source.writeOptions());
    }
}

void writePartFields(WholeSource& source, const std::vector<Instant>& times)
{
    const PartsSource existing(source.caseFolder());
    existing.checkWholeMesh();
    MeshSlice mesh = source.readMesh();
    const Rounds present{existing.nParts(), source.caseFolder()};
    std::vector<PartMap> parts(present.count());
    runEach(present.count(),
            [&](int round)
            {
                parts[round] = PartMap::read(meshFolder(present.folder(round).value()));
                parts[round].findValueCells(mesh);
            });
    mesh = MeshSlice();

    ProcessorUpdate update(source.caseFolder());
    splitTimes(source, times, existing.shape(), parts, {existing.nParts(), update.path()});
    update.commit(ProcessorUpdate::Old::merge);
}

void writeWhole(PartsSource& source, const std::vector<Instant>& times,
                const std::vector<std::string>& patterns)
{
    const WriteOptions options = source.writeOptions();
    if (!source.checkWholeMesh())
    {
        Info << "Joining the mesh, since the case has no whole one\n";
        writeStaged(meshFolder(source.caseFolder()),
                    [&](const fs::path& folder) { source.readMesh().write(folder, options); });
    }
    std::string refusals;
    bool foundFields = false;
    for (const Instant& time : times)
    {
        TimeContents contents = source.contents(time.name);
        for (auto* names : {&contents.fields, &contents.others})
        {
            std::erase_if(*names,
                          [&](const std::string& name)
                          {
                              return !patterns.empty() &&
                                     std::ranges::none_of(patterns, [&](const std::string& pattern)
                                                          { return matchesPattern(pattern, name); });
                          });
        }
        if (contents.fields.empty())
        {
            continue;
        }
        foundFields = true;
        if (const std::string reason =
                source.whyNotWhole(time.name, patterns.empty() ? patterns : contents.fields);
            !reason.empty())
        {
            refusals += fmt::format("{}time {} was not reconstructed: {}", refusals.empty() ? "" : "\n",
                                    time.name, reason);
        }
        else
        {
            joinTime(source, time, contents, options);
        }
    }
    // An error on any rank ends them all, so none may raise one until the master has committed.
    UPstream::barrier();
    if (!refusals.empty())
    {
        throw Error(refusals);
    }
    if (!foundFields && !patterns.empty() && !times.empty())
    {
        throw Error("none of the selected times has any of the fields{}", spaced(patterns));
    }
}

std::vector<Instant> timesToJoin(const Arguments& arguments, const PartsSource& source)
{
    std::vector<Instant> times = arguments.selectTimes(source.times());
    if (times.empty() && arguments.selectsTimes())
    {
        throw Error("the processor folders of {} have none of the selected times",
                    source.caseFolder().string());
    }
    const std::vector<Instant> present =
        arguments.found("newTimes") ? WholeSource(source.caseFolder()).times() : std::vector<Instant>();
    std::erase_if(times, [&](const Instant& time)
                  { return std::ranges::count(present, time.name, &Instant::name) > 0; });
    if (times.empty())
    {
        Info << "There are no times to reconstruct; time 0 is taken only with -withZero\n";
    }
    return times;
}

} // namespace halocline::decomposition
