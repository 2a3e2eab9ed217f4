#include <decomposition/detail/Recipe.hpp>

#include <Pstream/output.hpp>
#include <Pstream/reduce.hpp>

#include <numeric>

namespace halocline::decomposition
{
namespace
{

Array<label> partitionManual(const MeshSlice& mesh, const Recipe& recipe)
{
    const auto name = recipe.coeffs.get<std::string>("dataFile");
    const std::filesystem::path file = recipe.caseFolder / "constant" / name;
    const NumberList list = readListFile(file, ItemType::labels, Lists::deferred);
    if (list.size() != mesh.shape.nCells)
    {
        throw Error("{}: has {} items, but the mesh has {} cells", file.string(), list.size(),
                    mesh.shape.nCells);
    }
    Array<label> parts = takeSlice(list).toArray<label>();
    requireBelow(parts, recipe.nParts, "part", file, sliceOf(mesh.shape.nCells).begin);
    return parts;
}

/// Scatters the cells, for testing. The mixing is that of SplitMix64: Steele, Lea and Flood,
/// "Fast splittable pseudorandom number generators", 2014.
Array<label> partitionRandom(const MeshSlice& mesh, const Recipe& recipe)
{
    const auto seed = recipe.coeffs.getOr<std::uint32_t>("seed", 0);
    const Slice cells = sliceOf(mesh.shape.nCells);
    Array<label> parts(cells.size());
    for (label cell = cells.begin; cell < cells.end; ++cell)
    {
        std::uint64_t bits = ((std::uint64_t{seed} << 32) + cell + 1) * 0x9E3779B97F4A7C15U;
        bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
        bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
        parts[cell - cells.begin] =
            cell < recipe.nParts ? cell : static_cast<label>((bits >> 31) % recipe.nParts);
    }
    return parts;
}

struct Method
{
    std::string_view name;
    Array<label> (*run)(const MeshSlice&, const Recipe&);
    bool takesWeights;
    bool needsWholeMesh;
};

constexpr std::array<Method, 7> methods{{{"hierarchical", partitionHierarchical, true, false},
                                         {"hilbert", partitionHilbert, true, false},
                                         {"manual", partitionManual, false, false},
                                         {"metis", partitionMetis, true, true},
                                         {"random", partitionRandom, false, false},
                                         {"scotch", partitionScotch, true, true},
                                         {"simple", partitionSimple, false, false}}};

const Method& methodNamed(std::string_view name)
{
    return *std::ranges::find(methods, name, &Method::name);
}

void appendNames(std::vector<std::string>& names, const Dictionary& dictionary, const std::string& key)
{
    std::ranges::copy(dictionary.get<std::vector<std::string>>(key), std::back_inserter(names));
}

void readConstraints(const Dictionary& settings, Recipe& recipe)
{
    if (settings.found("preservePatches"))
    {
        appendNames(recipe.keptPatches, settings, "preservePatches");
    }
    if (settings.found("preserveFaceZones"))
    {
        appendNames(recipe.keptFaceZones, settings, "preserveFaceZones");
    }
    const Dictionary constraints = settings.subDictOrEmpty("constraints");
    for (const std::string& name : constraints.keys())
    {
        const Dictionary& constraint = constraints.subDict(name);
        if (constraint.getOr("enabled", true))
        {
            const bool patches =
                constraint.choose("type", {"preserveFaceZones", "preservePatches"}) == "preservePatches";
            appendNames(patches ? recipe.keptPatches : recipe.keptFaceZones, constraint,
                        patches ? "patches" : "zones");
        }
    }
    for (const char* key : {"singleProcessorFaceSets", "weightField"})
    {
        if (settings.found(key))
        {
            throw settings.error(key, fmt::format("'{}' is not supported", key));
        }
    }
    for (const char* key : {"distributed", "preserveBaffles"})
    {
        if (settings.getOr(key, false))
        {
            throw settings.error(key, fmt::format("'{}' is not supported", key));
        }
    }
}

void readMethod(const Dictionary& settings, Recipe& recipe)
{
    std::vector<std::string> names;
    std::ranges::transform(methods, std::back_inserter(names),
                           [](const Method& method) { return std::string(method.name); });
    recipe.method = settings.choose(settings.found("decomposer") ? "decomposer" : "method", names);
    const Dictionary* coeffs = settings.findDict(recipe.method + "Coeffs");
    coeffs = coeffs != nullptr ? coeffs : settings.findDict("coeffs");
    recipe.coeffs = coeffs != nullptr ? *coeffs : settings;

    const Dictionary& holder = recipe.coeffs.found("processorWeights") ? recipe.coeffs : settings;
    if (holder.found("processorWeights"))
    {
        recipe.weights = holder.get<std::vector<double>>("processorWeights");
        if (std::ssize(recipe.weights) != recipe.nParts || std::ranges::min(recipe.weights) <= 0)
        {
            throw holder.error(
                "processorWeights",
                fmt::format("processorWeights needs {} positive numbers, one for each part", recipe.nParts));
        }
        if (!methodNamed(recipe.method).takesWeights)
        {
            throw holder.error(
                "processorWeights",
                fmt::format(
                    "the method '{}' takes no processorWeights; hierarchical, hilbert, metis and scotch do",
                    recipe.method));
        }
    }
}

Dictionary readSettings(const std::filesystem::path& file, Recipe& recipe)
{
    Dictionary settings = Dictionary::read(file);
    settings.refuseMisspelt({"numberOfSubdomains", "method", "decomposer", "coeffs", "constraints",
                             "preservePatches", "preserveFaceZones", "processorWeights"});
    readConstraints(settings, recipe);
    return settings;
}

/// Marks the names that some pattern fits. Each pattern must fit one.
std::vector<bool> markNamed(const std::vector<std::string>& names, const std::vector<std::string>& patterns,
                            std::string_view kind)
{
    std::vector<bool> marked(names.size());
    for (const std::string& pattern : patterns)
    {
        bool fits = false;
        for (std::size_t i = 0; i < names.size(); ++i)
        {
            if (matchesPattern(pattern, names[i]))
            {
                marked[i] = fits = true;
            }
        }
        if (!fits)
        {
            throw Error("decomposeParDict: {}", unknownChoice(kind, pattern, names));
        }
    }
    return marked;
}

/// The two cells of each face in this rank's slice that must not be cut, one after the other.
Array<label> keptPairs(const MeshSlice& mesh, const Recipe& recipe)
{
    std::vector<std::string> names;
    std::vector<int> patches;
    for (int patch = 0; patch < std::ssize(mesh.shape.patches); ++patch)
    {
        names.push_back(mesh.shape.patches[patch].name);
        std::ranges::copy(mesh.shape.patches[patch].groups, std::back_inserter(names));
        patches.resize(names.size(), patch);
    }
    const std::vector<bool> keptNames = markNamed(names, recipe.keptPatches, "patch to preserve");
    std::vector<bool> keptPatches(mesh.shape.patches.size() + 1);
    for (std::size_t i = 0; i < names.size(); ++i)
    {
        keptPatches[patches[i] + 1] = keptPatches[patches[i] + 1] || keptNames[i];
    }
    const std::vector<bool> keptZones =
        markNamed(mesh.faceZones.names, recipe.keptFaceZones, "face zone to preserve");
    const LabelRows& zones = mesh.faceZones.memberships;

    Array<label> pairs;
    const Slice faces = sliceOf(mesh.shape.nFaces);
    for (label i = 0; i < faces.size(); ++i)
    {
        const auto inKeptZone = [&]
        {
            return !keptZones.empty() && std::any_of(zones.values.begin() + zones.offsets[i],
                                                     zones.values.begin() + zones.offsets[i + 1],
                                                     [&](label code) { return keptZones[code / 2]; });
        };
        if (mesh.across[i] >= 0 && (keptPatches[mesh.shape.patchOf(faces.begin + i) + 1] || inKeptZone()))
        {
            pairs.insert(pairs.end(), {mesh.owner[i], mesh.across[i]});
        }
    }
    return pairs;
}

void reportBalance(const Array<label>& parts, const Recipe& recipe, std::string_view method, label nCells)
{
    std::vector<globalLabel> sizes(recipe.nParts, 0);
    for (const label part : parts)
    {
        ++sizes[part];
    }
    reduce(std::span(sizes), sumOp<globalLabel>());
    const auto [fewest, most] = std::ranges::minmax(sizes);
    Info << fmt::format("Partitioned {} cells by {} into {} parts of {} to {} cells\n", nCells, method,
                        recipe.nParts, fewest, most);
    if (fewest == 0)
    {
        Info << fmt::format("Warning: {} of the parts have no cells\n", std::ranges::count(sizes, 0));
    }
}

} // namespace

Recipe Recipe::read(const std::filesystem::path& file, const std::filesystem::path& caseFolder)
{
    Recipe recipe{.caseFolder = caseFolder};
    const Dictionary settings = readSettings(file, recipe);
    recipe.nParts = settings.get<int>("numberOfSubdomains");
    if (recipe.nParts < 1)
    {
        throw settings.error("numberOfSubdomains", "numberOfSubdomains must be at least 1");
    }
    readMethod(settings, recipe);
    return recipe;
}

Recipe Recipe::forParts(int nParts, const std::filesystem::path& file,
                        const std::filesystem::path& caseFolder)
{
    Recipe recipe{.nParts = nParts, .caseFolder = caseFolder};
    if (!fileExists(file))
    {
        return recipe;
    }
    const Dictionary settings = readSettings(file, recipe);
    if (const int written = settings.get<int>("numberOfSubdomains"); written == nParts)
    {
        readMethod(settings, recipe);
    }
    else
    {
        Info << fmt::format("The method in {} is for {} parts and not {}, so it is not used\n",
                            file.filename().string(), written, nParts);
    }
    return recipe;
}

std::vector<double> Recipe::shares() const
{
    std::vector<double> shares = weights.empty() ? std::vector<double>(nParts, 1) : weights;
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    std::ranges::for_each(shares, [&](double& share) { share /= total; });
    return shares;
}

Array<label> partition(const MeshSlice& mesh, const Recipe& recipe)
{
    if (recipe.nParts > mesh.shape.nCells)
    {
        throw Error("more parts than cells: {} parts were asked for, and the mesh has {} cells",
                    recipe.nParts, mesh.shape.nCells);
    }
    const Method* method = &methodNamed(recipe.method);
    if (method->needsWholeMesh && UPstream::nProcs() > 1)
    {
        Info << recipe.method << " needs the whole mesh in one process, so hilbert takes its place\n";
        method = &methodNamed("hilbert");
    }
    Array<label> parts =
        recipe.nParts == 1 ? Array<label>(sliceOf(mesh.shape.nCells).size(), 0) : method->run(mesh, recipe);
    if (!recipe.keptPatches.empty() || !recipe.keptFaceZones.empty())
    {
        lowerPairsToLeast(Route(mesh.shape.nCells, keptPairs(mesh, recipe)), parts);
    }
    reportBalance(parts, recipe, method->name, mesh.shape.nCells);
    return parts;
}

} // namespace halocline::decomposition
