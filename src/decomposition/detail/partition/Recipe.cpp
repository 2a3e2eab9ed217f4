#include <decomposition/detail/partition/Recipe.hpp>

#include <Pstream/output.hpp>
#include <Pstream/reduce.hpp>
#include <io/unreadKeys.hpp>
#include <mesh/CaseLayout.hpp>

#include <numeric>

namespace halocline::decomposition
{
namespace
{

const char* methodKey(const Dictionary& settings)
{
    return settings.found("decomposer") ? "decomposer" : "method";
}

void readMethod(const Dictionary& settings, Recipe& recipe)
{
    recipe.method = settings.choose(methodKey(settings), {"hierarchical", "hilbert", "manual", "metis",
                                                          "ptscotch", "random", "scotch", "simple"});
    const bool followsCells = recipe.method != "manual" && recipe.method != "random";
    if (!recipe.weightField.empty() && !followsCells)
    {
        throw settings.error("weightField",
                             fmt::format("the method '{}' takes no weightField", recipe.method));
    }
    const Dictionary* coeffs = settings.findDict(recipe.method + "Coeffs");
    coeffs = coeffs == nullptr && recipe.method == "ptscotch" ? settings.findDict("scotchCoeffs") : coeffs;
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
        if (!followsCells || recipe.method == "simple")
        {
            throw holder.error(
                "processorWeights",
                fmt::format(
                    "the method '{}' takes no processorWeights; hierarchical, hilbert, metis and scotch do",
                    recipe.method));
        }
    }
}

/// Dictionaries often keep the settings of methods that were once tried.
void excuseOtherMethods(const Dictionary& settings)
{
    const std::vector<std::string> keys{"dataFile", "delta", "method", "n", "order", "seed"};
    settings.ignore(keys);
    for (const Entry& entry : settings.entries())
    {
        if (entry.key == "coeffs" || entry.key.ends_with("Coeffs"))
        {
            excuse(entry);
            entry.dictionary.ignore(keys);
        }
    }
}

/// Reads what holds for any method and number of parts.
Dictionary readSettings(const std::filesystem::path& file, const std::string& region, Recipe& recipe)
{
    Dictionary settings = Dictionary::readSettings(file);
    settings.refuseMisspelt({"numberOfSubdomains", "method", "decomposer", "coeffs", "constraints",
                             "preservePatches", "preserveFaceZones", "processorWeights"});
    const Dictionary regions = settings.subDictOrEmpty("regions");
    const std::string name = region.empty() ? "region0" : region;
    const Dictionary own = regions.subDictOrEmpty(name);
    std::vector<std::string> others = regions.keys();
    std::erase(others, name);
    regions.ignore(others);
    settings.ignore(own.keys());
    settings.ignore({"roots"});
    settings.merge(own);
    excuseOtherMethods(settings);
    if (settings.getOr("distributed", false))
    {
        throw settings.error("distributed", "'distributed' is not supported");
    }
    recipe.constraints = Constraints(settings, meshFolderIn(recipe.caseFolder, region));
    recipe.weightField = settings.getOr<std::string>("weightField", "");
    return settings;
}

} // namespace

std::filesystem::path Recipe::fileOf(const std::filesystem::path& caseFolder, const std::string& region)
{
    // The option -decomposeParDict sets it.
    if (const char* named = std::getenv("HALOCLINE_DECOMPOSE_DICT"))
    {
        return caseFolder / named;
    }
    const std::filesystem::path own = caseFolder / "system" / region / "decomposeParDict";
    return fileExists(own) ? own : caseFolder / "system" / "decomposeParDict";
}

Recipe Recipe::read(const std::filesystem::path& file, const std::filesystem::path& caseFolder,
                    const std::string& region)
{
    Recipe recipe{.caseFolder = caseFolder};
    const Dictionary settings = readSettings(file, region, recipe);
    recipe.nParts = settings.get<int>("numberOfSubdomains");
    if (recipe.nParts < 1)
    {
        throw settings.error("numberOfSubdomains", "numberOfSubdomains must be at least 1");
    }
    readMethod(settings, recipe);
    return recipe;
}

Recipe Recipe::forParts(int nParts, const std::filesystem::path& file,
                        const std::filesystem::path& caseFolder, const std::string& region)
{
    Recipe recipe{.nParts = nParts, .caseFolder = caseFolder};
    if (!fileExists(file))
    {
        return recipe;
    }
    const Dictionary settings = readSettings(file, region, recipe);
    if (const int written = settings.get<int>("numberOfSubdomains"); written == nParts)
    {
        readMethod(settings, recipe);
    }
    else
    {
        // These suit any number of parts.
        const auto method = settings.getOr<std::string>(methodKey(settings), "");
        recipe.method = method == "hilbert" || method == "metis" ? method : recipe.method;
        Info << fmt::format("{} is for {} parts and not {}, so the method is {}, without settings\n",
                            file.filename().string(), written, nParts, recipe.method);
        settings.ignore({"processorWeights", "strategy"});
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

std::string Recipe::strategyFor(std::string_view library) const
{
    std::string text = coeffs.getOr<std::string>("strategy", "");
    if (text.empty() || method == library)
    {
        return text;
    }
    coeffs.warn("strategy",
                fmt::format("this strategy is for {}, but {} is running, with its own", method, library));
    return "";
}

CellLoads loadsOf(std::span<const scalar> weights, label nCells, const std::string& name)
{
    if (const auto bad = std::ranges::find_if(weights, [](scalar w) { return !(w >= 0) || std::isinf(w); });
        bad != weights.end())
    {
        throw Error("the weightField {} is {} in cell {}, but must be 0 or more", name, *bad,
                    sliceOf(nCells).begin + (bad - weights.begin()));
    }
    // Graph libraries sum the loads in 32 bits.
    const double steps = std::clamp(0x1p30 / static_cast<double>(nCells), 1.0, 1e4);
    const double most =
        returnReduce(weights.empty() ? 0.0 : double{std::ranges::max(weights)}, maxOp<double>());
    Array<label> loads(weights.size());
    std::ranges::transform(
        weights, loads.begin(), [&](scalar weight)
        { return std::max<label>(1, weight > 0 ? static_cast<label>(weight / most * steps) : 0); });
    return loads;
}

} // namespace halocline::decomposition
