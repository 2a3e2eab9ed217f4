// A rank sends a face to those whose share of the other patch has a box that it touches, so no rank holds a
// whole interface.

#include <mesh/detail/InterfaceOverlap.hpp>

#include <Pstream/Migration.hpp>
#include <Pstream/Pstream.hpp>
#include <Pstream/warning.hpp>
#include <mesh/detail/Interface.hpp>
#include <mesh/detail/RankFinder.hpp>
#include <mesh/detail/polygonOverlap.hpp>

#include <algorithm>

namespace halocline::detail
{
namespace
{

/// A face of either patch, laid on the first.
struct InterfaceFace
{
    FacePolygon polygon;
    label face = 0;
    std::pair<globalLabel, globalLabel> order;

    Box box() const
    {
        const vector margin = polygon.reach() * polygon.geometry.area.normalized().cwiseAbs();
        Box all;
        for (const vector& corner : polygon.corners)
        {
            all.add({corner - margin, corner + margin});
        }
        return all;
    }

    friend void serialise(auto& archive, InterfaceFace& item)
    {
        archive(item.polygon.corners, item.polygon.geometry.centre, item.polygon.geometry.area, item.face,
                item.order);
    }
};

class OverlapSearch
{
public:
    OverlapSearch(const PolyMesh& mesh, const ProcAddressing& addressing,
                  std::span<const globalLabel> globalCells, const Interface& pair, Communicator comm)
        : mesh_(mesh), addressing_(addressing), globalCells_(globalCells), pair_(pair), comm_(comm)
    {
    }

    void addTo(std::vector<InterfaceOverlap>& overlaps) const
    {
        const std::vector<InterfaceFace> first = facesOf(*pair_.first);
        const std::vector<InterfaceFace> second = facesOf(*pair_.second);
        search(*pair_.first, first, second, overlaps);
        search(*pair_.second, second, first, overlaps);
    }

private:
    std::vector<InterfaceFace> facesOf(const PolyPatch& patch) const
    {
        const bool moved = &patch == pair_.second;
        std::vector<InterfaceFace> faces(patch.size);
        for (label face = patch.start; face < patch.start + patch.size; ++face)
        {
            InterfaceFace& item = faces[face - patch.start];
            item.face = face;
            item.order = {globalCells_[mesh_.owner[face]],
                          addressing_.faces.empty() ? face : std::abs(addressing_.faces[face])};
            for (const label point : mesh_.faces[face])
            {
                item.polygon.corners.push_back(moved ? pair_.toFirst(mesh_.points[point])
                                                     : mesh_.points[point]);
            }
            const FaceGeometry own = faceGeometry(mesh_.points, mesh_.faces[face]);
            item.polygon.geometry =
                moved ? FaceGeometry{pair_.toFirst(own.centre), pair_.turnedToFirst(own.area)} : own;
        }
        return faces;
    }

    /// `own` are this rank's faces of `patch`, and `offered` those of the other.
    void search(const PolyPatch& patch, std::span<const InterfaceFace> own,
                std::span<const InterfaceFace> offered, std::vector<InterfaceOverlap>& overlaps) const
    {
        std::vector<Box> boxes(own.size());
        std::ranges::transform(own, boxes.begin(), &InterfaceFace::box);
        Box outline;
        std::ranges::for_each(boxes, [&](const Box& box) { outline.add(box); });
        const RankFinder ranks({&outline, outline.empty() ? 0U : 1U}, comm_);
        std::vector<localIndex> touched;
        std::vector<int> destinations;
        std::vector<InterfaceFace> going;
        for (const InterfaceFace& face : offered)
        {
            ranks.findTouching(face.box(), touched);
            going.insert(going.end(), touched.size(), face);
            destinations.insert(destinations.end(), touched.begin(), touched.end());
        }
        const Migration migration(destinations, comm_);
        const std::vector<InterfaceFace> arrived = migration.send(going);
        const std::vector<int> senders = migration.senders();

        const BoxTree tree(boxes);
        std::vector<scalar> covered(own.size());
        for (std::size_t far = 0; far < arrived.size(); ++far)
        {
            tree.findTouching(arrived[far].box(), touched);
            for (const localIndex near : touched)
            {
                if (auto overlap = overlapOf(own[near], arrived[far], &patch == pair_.first))
                {
                    overlap->farRank = senders[far];
                    covered[near] += overlap->area.norm();
                    overlaps.push_back(std::move(*overlap));
                }
            }
        }
        checkCover(patch, own, covered);
    }

    std::optional<InterfaceOverlap> overlapOf(const InterfaceFace& near, const InterfaceFace& far,
                                              bool onFirst) const
    {
        const auto common =
            polygonOverlap(onFirst ? near.polygon : far.polygon, onFirst ? far.polygon : near.polygon);
        if (!common)
        {
            return std::nullopt;
        }
        const vector slip = far.polygon.geometry.centre - near.polygon.geometry.centre;
        const vector onSecond = pair_.toSecond(common->centre);
        if (onFirst)
        {
            return InterfaceOverlap{near.face,
                                    far.face,
                                    0,
                                    far.order,
                                    common->area,
                                    slip,
                                    {-1, common->centre, onSecond, pair_.rotation}};
        }
        const auto back = pair_.rotation ? std::optional<tensor>(pair_.rotation->transpose()) : std::nullopt;
        return InterfaceOverlap{near.face,
                                far.face,
                                0,
                                far.order,
                                -pair_.turnedToSecond(common->area),
                                pair_.turnedToSecond(slip),
                                {-1, onSecond, common->centre, back}};
    }

    void checkCover(const PolyPatch& patch, std::span<const InterfaceFace> own,
                    std::span<const scalar> covered) const
    {
        std::array<globalLabel, 4> counts{std::ssize(own), 0, 0, 0};
        for (std::size_t i = 0; i < own.size(); ++i)
        {
            const scalar area = own[i].polygon.geometry.area.norm();
            counts[1] += static_cast<globalLabel>(covered[i] > 0);
            counts[2] += static_cast<globalLabel>(covered[i] < area / 2);
            counts[3] += static_cast<globalLabel>(covered[i] > area * scalar(1.75));
        }
        reduce(std::span(counts.data(), counts.size()), sumOp<globalLabel>(), UPstream::msgType(), comm_);
        const auto [nFaces, nTouched, nBare, nDoubled] = counts;
        const std::string& other = (&patch == pair_.first ? pair_.second : pair_.first)->name;
        if (nFaces > 0 && nTouched == 0)
        {
            throw patch.settings.error(
                "transform", fmt::format("patch '{}' nowhere meets '{}'. Patches that lie apart need "
                                         "'transform translational' or 'transform rotational'",
                                         patch.name, other));
        }
        if (nDoubled > 0)
        {
            throw patch.settings.error(fmt::format("{} faces of patch '{}' meet several layers of '{}': give "
                                                   "each layer its own pair of patches",
                                                   nDoubled, patch.name, other));
        }
        if (nBare > 0)
        {
            warning("'{}' covers less than half of {} of the {} faces of patch '{}'; nothing passes through "
                    "what it leaves bare",
                    other, nBare, nFaces, patch.name);
        }
    }

    const PolyMesh& mesh_;
    const ProcAddressing& addressing_;
    std::span<const globalLabel> globalCells_;
    const Interface& pair_;
    Communicator comm_;
};

} // namespace

std::vector<InterfaceOverlap> findInterfaceOverlaps(const PolyMesh& mesh, const ProcAddressing& addressing,
                                                    std::span<const globalLabel> globalCells,
                                                    Communicator comm)
{
    std::vector<InterfaceOverlap> overlaps;
    for (const Interface& pair : findInterfaces(mesh, comm))
    {
        OverlapSearch(mesh, addressing, globalCells, pair, comm).addTo(overlaps);
    }
    std::ranges::sort(overlaps, {}, [](const InterfaceOverlap& overlap)
                      { return std::tuple(overlap.farRank, overlap.face, overlap.farFace); });
    return overlaps;
}

} // namespace halocline::detail
