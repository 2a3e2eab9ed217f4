#include <linear/detail/Controls.hpp>

#include <io/Dictionary.hpp>

#include <algorithm>

namespace halocline::linear
{
namespace
{

const std::vector<std::string> solverNames{"GAMG", "PBiCG", "PBiCGStab", "PCG",         "FPCG",
                                           "PPCG", "PPCR",  "diagonal",  "smoothSolver"};

const std::vector<std::string> preconditionerNames{
    "DIC", "DILU", "FDIC", "GAMG", "diagonal", "distributedDIC", "distributedDILU", "none"};

const std::vector<std::string> smootherNames{
    "DIC",         "DICGaussSeidel",         "DILU",          "DILUGaussSeidel", "FDIC",
    "GaussSeidel", "nonBlockingGaussSeidel", "symGaussSeidel"};

/// These steer the inner workings of methods that ours stand in for, and not the accuracy of a solve.
const std::vector<std::string> innerKeys{"nSweeps",
                                         "agglomerator",
                                         "cacheAgglomeration",
                                         "coarsestLevelCorr",
                                         "directSolveCoarsest",
                                         "interpolateCorrection",
                                         "log",
                                         "maxPostSweeps",
                                         "maxPreSweeps",
                                         "mergeLevels",
                                         "nCellsInCoarsestLevel",
                                         "nFinestSweeps",
                                         "nPostSweeps",
                                         "nPreSweeps",
                                         "nVcycles",
                                         "postSweepsLevelMultiplier",
                                         "preSweepsLevelMultiplier",
                                         "processorAgglomerator",
                                         "scaleCorrection",
                                         "updateInterval",
                                         "nAgglomeratingCells",
                                         "nMasters"};

template<class T>
T notNegative(const Dictionary& dictionary, std::string_view key, T fallback)
{
    const T value = dictionary.getOr(key, fallback);
    if (!(value >= 0))
    {
        throw dictionary.error(key, fmt::format("{} must not be negative, but is {}", key, value));
    }
    return value;
}

double toleranceOf(const Dictionary& dictionary)
{
    // Checked first, since a coupled solver's tolerances are vectors.
    dictionary.chooseOr("type", {"segregated"}, "segregated");
    return notNegative(dictionary, "tolerance", 1e-6);
}

} // namespace

Controls::Controls(const Dictionary& dictionary)
    : tolerance(toleranceOf(dictionary)),
      relTol(notNegative(dictionary, "relTol", 0.0)),
      minIter(notNegative(dictionary, "minIter", 0)),
      maxIter(std::max(minIter, notNegative(dictionary, "maxIter", 1000)))
{
    const std::string solver = dictionary.choose("solver", solverNames);
    const Dictionary* nested = dictionary.findDict("preconditioner");
    const std::string preconditioner =
        nested != nullptr ? nested->choose("preconditioner", preconditionerNames)
                          : dictionary.chooseOr("preconditioner", preconditionerNames, "none");
    namesMultigrid = solver == "GAMG" || preconditioner == "GAMG";
    for (const Dictionary* holder : {&dictionary, nested})
    {
        if (holder == nullptr)
        {
            continue;
        }
        // The controls are read for every solve, and after the first there is seldom a key left to excuse.
        if (!std::ranges::all_of(holder->entries(), &Entry::used))
        {
            holder->ignore(innerKeys);
        }
        if (holder->found("smoother"))
        {
            const Dictionary* smoother = holder->findDict("smoother");
            (smoother != nullptr ? smoother : holder)->choose("smoother", smootherNames);
            holder->ignore({"smoother"});
        }
    }
    if (nested != nullptr)
    {
        nested->ignore({"solver", "tolerance", "relTol", "minIter", "maxIter"});
    }

    // Any other choice would change what the tolerances mean.
    dictionary.chooseOr("norm", {"default", "L1_scaled"}, "default");
}

} // namespace halocline::linear
