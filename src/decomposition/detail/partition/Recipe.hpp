#pragma once

#include <decomposition/detail/partition/Constraints.hpp>

namespace halocline::decomposition
{

/// How to deal the cells out to parts: what a decomposeParDict says.
struct Recipe
{
    int nParts = 1;
    std::string method = "scotch";

    /// The method's own settings.
    Dictionary coeffs{};

    /// One for each part, or none.
    std::vector<double> weights{};

    Constraints constraints{};
    std::filesystem::path caseFolder{};

    /// The name of a field that gives each cell's cost, or none.
    std::string weightField{};

    /// How many parts in a row will share a host; 1 if that is unknown or uneven.
    int partsPerHost = 1;

    /// The region's decomposeParDict if it has one, and otherwise the case's.
    static std::filesystem::path fileOf(const std::filesystem::path& caseFolder, const std::string& region);

    static Recipe read(const std::filesystem::path& file, const std::filesystem::path& caseFolder,
                       const std::string& region = {});

    /// For a count that is already settled. `file` is optional; its method's settings apply only if it is
    /// written for that count, and its constraints and weightField always.
    static Recipe forParts(int nParts, const std::filesystem::path& file,
                           const std::filesystem::path& caseFolder, const std::string& region = {});

    /// The weights, made up where there are none.
    std::vector<double> shares() const;

    bool cutsGraph() const { return method == "scotch" || method == "ptscotch" || method == "metis"; }

    /// The user's strategy if it is for "scotch" or "ptscotch", whichever runs, since each has its own
    /// language.
    std::string strategyFor(std::string_view library) const;
};

/// The costs of the cells in this rank's slice, if they differ.
using CellLoads = std::optional<Array<label>>;

/// Collective. Scales a weightField's values to whole numbers.
CellLoads loadsOf(std::span<const scalar> weights, label nCells, const std::string& name);

/// Collective. This rank's slice of the list of each cell's part. It is the same each time, and but for
/// PT-Scotch on any number of ranks. The log says which method ran.
Array<label> partition(const MeshSlice& mesh, Recipe recipe, const CellLoads& loads);

// The geometric methods, all collective.
Array<label> partitionSimple(const MeshSlice& mesh, const Recipe& recipe, const CellLoads& loads);
Array<label> partitionHierarchical(const MeshSlice& mesh, const Recipe& recipe, const CellLoads& loads);
Array<label> partitionHilbert(const MeshSlice& mesh, const Recipe& recipe, const CellLoads& loads = {});

} // namespace halocline::decomposition
