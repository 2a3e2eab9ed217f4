#pragma once

#include <decomposition/detail/MeshSlice.hpp>

namespace halocline::decomposition
{

/// How to deal the cells out to parts: what a decomposeParDict says.
struct Recipe
{
    int nParts = 1;
    std::string method = "hilbert";

    /// The method's own settings.
    Dictionary coeffs{};

    /// One for each part, or none.
    std::vector<double> weights{};

    /// Names or patterns of the cyclic patches and face zones that no cut may run through.
    std::vector<std::string> keptPatches{};
    std::vector<std::string> keptFaceZones{};
    std::filesystem::path caseFolder{};

    static Recipe read(const std::filesystem::path& file, const std::filesystem::path& caseFolder);

    /// For a count that is already settled. `file` is optional; its method and weights apply only if it is
    /// written for that count, and its constraints always.
    static Recipe forParts(int nParts, const std::filesystem::path& file,
                           const std::filesystem::path& caseFolder);

    /// The weights, made up where there are none.
    std::vector<double> shares() const;
};

/// Collective. This rank's slice of the list of each cell's part, which is the same on any number of ranks.
/// A graph method needs the whole mesh, so on several ranks `hilbert` takes its place, as the log then says.
Array<label> partition(const MeshSlice& mesh, const Recipe& recipe);

// The methods. The first three are collective, and the others need a mesh that is one slice.
Array<label> partitionSimple(const MeshSlice& mesh, const Recipe& recipe);
Array<label> partitionHierarchical(const MeshSlice& mesh, const Recipe& recipe);
Array<label> partitionHilbert(const MeshSlice& mesh, const Recipe& recipe);
Array<label> partitionScotch(const MeshSlice& mesh, const Recipe& recipe);
Array<label> partitionMetis(const MeshSlice& mesh, const Recipe& recipe);

} // namespace halocline::decomposition
