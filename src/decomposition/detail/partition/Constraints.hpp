#pragma once

#include <decomposition/detail/slices/MeshSlice.hpp>

namespace halocline::decomposition
{

/// What a decomposeParDict says of the cells that must lie in one part.
class Constraints
{
public:
    Constraints() = default;

    /// Face sets are sought in `meshFolder`. Not collective.
    Constraints(const Dictionary& settings, std::filesystem::path meshFolder);

    bool any() const { return !patches_.empty() || !faceZones_.empty() || baffles_ || !faceSets_.empty(); }

    /// Collective. Some of the pairs of cells that must not be parted, one cell after the other.
    Array<label> keptPairs(const MeshSlice& mesh) const;

    /// Collective. Takes the cells around a face set to the part that it names. `parts` is this rank's slice,
    /// and respects the pairs. Parts that are `alike` in size change numbers instead, where that serves.
    void pin(const MeshSlice& mesh, int nParts, bool alike, Array<label>& parts) const;

private:
    /// A name or pattern, and the entry that gives it.
    struct Named
    {
        std::string name;
        Dictionary holder;
        std::string key;

        /// Of a face set, the part that it must lie in, or -1.
        int part = -1;

        Error error(std::string_view cause) const { return holder.error(key, cause); }
    };

    void read(const std::string& type, const Dictionary& holder, const std::string& key);
    static std::vector<bool> markNamed(const std::vector<std::string>& names,
                                       const std::vector<Named>& patterns, std::string_view kind);
    Array<label> pairsAcrossFaces(const MeshSlice& mesh) const;
    Array<label> cellsAround(const MeshSlice& mesh, const Named& set) const;

    std::vector<Named> patches_;
    std::vector<Named> faceZones_;
    std::vector<Named> faceSets_;
    bool baffles_ = false;
    std::filesystem::path meshFolder_;
};

} // namespace halocline::decomposition
