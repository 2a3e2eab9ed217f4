// The points and the lists that a GhostedMesh builds when they are first asked for.

#include <mesh/detail/StoredShape.hpp>

#include <algorithm>
#include <bit>

namespace halocline
{
namespace detail
{
namespace
{

void requireZoneMember(const Zone& zone, label member, std::size_t count, std::string_view kind)
{
    if (member < 0 || std::cmp_greater_equal(member, count))
    {
        throw Error("{0}Zone '{1}' lists {0} {2}, but there are {3} {0}s", kind, zone.name, member, count);
    }
}

} // namespace

PackedLabels::PackedLabels(std::span<const label> labels) : size_(labels.size())
{
    const auto forEachCode = [&](auto use)
    {
        std::int64_t previous = 0;
        for (const label value : labels)
        {
            // The sign goes into the lowest bit, so that small steps either way are small numbers.
            const std::int64_t step = value - std::exchange(previous, value);
            use(static_cast<std::uint64_t>((step << 1) ^ (step >> 63)));
        }
    };
    std::size_t nBytes = 0;
    forEachCode([&](std::uint64_t code) { nBytes += (std::bit_width(code | 1) + 6) / 7; });
    bytes_.resize(nBytes);
    forEachCode(
        [next = bytes_.data()](std::uint64_t code) mutable
        {
            for (; code >= 0x80; code >>= 7)
            {
                *next++ = static_cast<std::uint8_t>(code | 0x80);
            }
            *next++ = static_cast<std::uint8_t>(code);
        });
}

Array<label> PackedLabels::unpack() const
{
    Array<label> labels(size_);
    const std::uint8_t* next = bytes_.data();
    std::int64_t previous = 0;
    for (label& value : labels)
    {
        std::uint64_t code = *next & 0x7F;
        for (int shift = 7; *next++ >= 0x80; shift += 7)
        {
            code |= static_cast<std::uint64_t>(*next & 0x7F) << shift;
        }
        previous += static_cast<std::int64_t>(code >> 1) ^ -static_cast<std::int64_t>(code & 1);
        value = static_cast<label>(previous);
    }
    return labels;
}

StoredShape::StoredShape(const PolyMesh& mesh, const ProcAddressing& addressing, const FileNumbering& files)
    : points(mesh.points),
      faceOffsets(mesh.faces.offsets),
      facePoints(mesh.faces.points),
      globalPoints(addressing.points)
{
    Array<label> cells;
    for (label face = mesh.nInternalFaces(); face < mesh.nFaces(); ++face)
    {
        if (files.faces[face].index < 0)
        {
            cells.push_back(files.cells[mesh.owner[face]]);
        }
    }
    emptyFaceCells = PackedLabels(cells);
}

std::vector<Zone> renumberCellZones(std::vector<Zone> zones, const FileNumbering& files)
{
    for (Zone& zone : zones)
    {
        for (label& cell : zone.members)
        {
            requireZoneMember(zone, cell, files.cells.size(), "cell");
            cell = files.cells[cell];
        }
        std::ranges::sort(zone.members);
        zone.members.erase(std::ranges::unique(zone.members).begin(), zone.members.end());
    }
    return zones;
}

std::vector<Zone> renumberFaceZones(std::vector<Zone> zones, const FileNumbering& files)
{
    for (Zone& zone : zones)
    {
        std::map<label, bool> flips;
        for (std::size_t i = 0; i < zone.members.size(); ++i)
        {
            requireZoneMember(zone, zone.members[i], files.faces.size(), "face");
            if (const FileNumbering::Face face = files.faces[zone.members[i]]; face.index >= 0)
            {
                flips.emplace(label{face.index},
                              face.flipped != (i < zone.flipped.size() && zone.flipped[i]));
            }
        }
        zone.members.clear();
        zone.flipped.clear();
        for (const auto& [face, flipped] : flips)
        {
            zone.members.push_back(face);
            zone.flipped.push_back(flipped);
        }
    }
    return zones;
}

} // namespace detail

std::span<const vector> GhostedMesh::points() const
{
    return shape_->points;
}

std::span<const label> GhostedMesh::globalPoints() const
{
    return shape_->builtGlobalPoints.get([&] { return shape_->globalPoints.unpack(); });
}

const RowList<localIndex>& GhostedMesh::facePoints() const
{
    const auto build = [&]
    {
        const FaceList faces{shape_->faceOffsets.unpack(), shape_->facePoints.unpack()};
        const auto list = [&](const auto& add)
        {
            localIndex nextEmpty = nFaces();
            for (label fileFace = 0; fileFace < faces.size(); ++fileFace)
            {
                const FileNumbering::Face face = files_.faces[fileFace];
                const localIndex row = face.index < 0 ? nextEmpty++ : face.index;
                const std::span<const label> corners = faces[fileFace];
                for (std::size_t i = 0; i < corners.size(); ++i)
                {
                    add(row,
                        static_cast<localIndex>(corners[face.flipped && i > 0 ? corners.size() - i : i]));
                }
            }
        };
        const std::size_t nEmpty =
            std::ranges::count_if(files_.faces, [](auto face) { return face.index < 0; });
        auto rows = RowList<localIndex>::collect(nFaces() + nEmpty, list);
        shape_->faceOffsets = shape_->facePoints = {};
        return rows;
    };
    return shape_->builtFacePoints.get(build);
}

const RowList<localIndex>& GhostedMesh::cellFaces() const
{
    const auto list = [&](const auto& add)
    {
        for (localIndex face = 0; face < nFaces(); ++face)
        {
            for (const localIndex cell : {owner_[face], neighbour_[face]})
            {
                if (cell < nCells_)
                {
                    add(cell, face);
                }
            }
        }
    };
    return shape_->builtCellFaces.get([&] { return RowList<localIndex>::collect(nCells_, list); });
}

const RowList<localIndex>& GhostedMesh::cellEmptyFaces() const
{
    const auto build = [&]
    {
        const Array<label> cells = shape_->emptyFaceCells.unpack();
        const auto list = [&](const auto& add)
        {
            for (localIndex i = 0; i < std::ssize(cells); ++i)
            {
                add(cells[i], nFaces() + i);
            }
        };
        return RowList<localIndex>::collect(nCells_, list);
    };
    return shape_->builtCellEmptyFaces.get(build);
}

const RowList<localIndex>& GhostedMesh::cellPoints() const
{
    const auto build = [&]
    {
        const RowList<localIndex>& corners = facePoints();
        const std::array faceLists{&cellFaces(), &cellEmptyFaces()};
        RowList<localIndex> rows;
        Array<localIndex> lastCell(points().size(), -1);
        for (localIndex cell = 0; cell < nCells_; ++cell)
        {
            for (const RowList<localIndex>* faces : faceLists)
            {
                for (const localIndex face : (*faces)[cell])
                {
                    std::ranges::copy_if(corners[face], std::back_inserter(rows.values), [&](localIndex point)
                                         { return std::exchange(lastCell[point], cell) != cell; });
                }
            }
            rows.endRow();
        }
        return rows;
    };
    return shape_->builtCellPoints.get(build);
}

} // namespace halocline
