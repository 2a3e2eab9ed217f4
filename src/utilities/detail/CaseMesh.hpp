#pragma once

#include <Pstream/Migration.hpp>
#include <io/Arguments.hpp>
#include <mesh/CaseStore.hpp>
#include <mesh/Geometry.hpp>

namespace halocline::utilities
{

/// The option's value, but empty for the default region.
std::string regionOption(const Arguments& arguments, const std::string& option = "region");

/// The file that -dict names, or else `name` in the region's system folder.
std::filesystem::path settingsFile(const Arguments& arguments, const std::string& name);

/// The store of the case and region that the arguments name. Collective.
std::unique_ptr<CaseStore> openRegion(const Arguments& arguments);

/// The last time that the arguments select, or else the one that controlDict starts from. Collective.
Instant selectedTime(const Arguments& arguments, CaseStore& store, const Time& time);

/// A rank's part of a mesh, numbered as its files are. Unlike a GhostedMesh it takes any patches and any
/// cells, however bad, and computes only what is asked for.
class CaseMesh : public MeshPart
{
public:
    using Geometry = MeshGeometry;

    explicit CaseMesh(MeshPart part) : MeshPart(std::move(part)) {}

    const Geometry& geometry() const;

    /// For one who could do without geometry(). It pays once it is made, or when several have asked.
    bool geometryPays() const { return geometry_ || ++nAskers_ > 6; }

    /// Whether the face has a twin: on another rank, or across a cyclic.
    static bool hasTwins(const PolyPatch& patch) { return patch.isProcessor() || patch.isCyclic(); }

    /// Whether its faces, and not their twins, stand for each pair.
    bool leads(const PolyPatch& patch) const;

    /// The patch of the whole mesh that it is a part of; null for a cut through internal faces.
    const PolyPatch* wholePatch(const PolyPatch& patch) const;

    /// Whether the face points against that of the whole mesh.
    bool isTurned(label face) const;

    /// Collective. Takes `width` values for each boundary face, and gives each its twin's, or else its own.
    /// T is scalar or globalLabel.
    template<class T>
    Array<T> fromTwins(const Array<T>& values, std::size_t width = 1) const;

    /// Collective. For each boundary face, the `width` values of the cell beyond it, or else of its own.
    template<class T, class Values>
    Array<T> cellsBeyond(const Values& cellValues, std::size_t width = 1) const
    {
        Array<T> near;
        near.reserve((mesh.nFaces() - mesh.nInternalFaces()) * width);
        for (label face = mesh.nInternalFaces(); face < mesh.nFaces(); ++face)
        {
            const auto first = cellValues.begin() + mesh.owner[face] * width;
            near.insert(near.end(), first, first + width);
        }
        return fromTwins(near, width);
    }

private:
    /// Places among the boundary faces.
    struct Twins
    {
        Migration migration;
        std::vector<label> sent;
        std::vector<label> received;
    };

    const PolyPatch& patchNamed(const PolyPatch& asker, const char* key) const;
    const Twins& twins() const;

    mutable std::optional<Geometry> geometry_;
    mutable int nAskers_ = 0;
    mutable std::optional<Twins> twins_;
};

/// The labels that this rank has of all ranks', when each takes a run of them: rising, and once each.
/// Collective.
std::vector<globalLabel> distinctLabels(std::vector<globalLabel> labels);

} // namespace halocline::utilities
