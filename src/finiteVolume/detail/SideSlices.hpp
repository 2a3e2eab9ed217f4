#pragma once

#include <fields/loops.hpp>

#include <functional>
#include <optional>
#include <ranges>

namespace halocline::detail
{

/// The cells' sides once more, four cells abreast (as in Kreutzer et al. 2014), so that a sum over them fills
/// a register and its loop has one end to mispredict and not four. A cell's sides keep the order of
/// CellSides, and one with fewer than the others of its slice is padded. Reach it as
/// `mesh.shared<SideSlices>()`.
class SideSlices
{
public:
    static constexpr int width = 4;
    using Lanes = simd::Lanes<scalar, width>;

    /// The most cells that forBlocks() gives at once.
    static constexpr localIndex blockSize = 512;

    /// How far ahead of a rung to prefetch. The tables go on for as long.
    static constexpr std::ptrdiff_t lookAhead = 32;

    /// The slot beyond each side of a rung; for padding, the cell itself.
    using Others = std::array<localIndex, width>;

    /// For each side of a rung, an internal face above two bits, which say whether it points outward or
    /// inward. On the boundary and in padding it is `noFace`.
    using Codes = std::array<std::uint32_t, width>;

    /// Reads an array by internal face, or one of two by the face's direction, and gives 0 for `noFace`.
    class FaceValues
    {
    public:
        FaceValues(const scalar* outward, const scalar* inward) : arrays_{outward, inward, &nothing} {}

        const scalar* at(std::uint32_t code) const { return arrays_[code & 3] + (code >> 2); }

    private:
        static constexpr scalar nothing = 0;
        std::array<const scalar*, 3> arrays_;
    };

    struct BoundarySide
    {
        localIndex cell;
        localIndex face;
    };

    enum class Summand
    {
        magnitude,
        outflow
    };

    explicit SideSlices(const FvMesh& mesh);

    std::size_t nRungs() const { return starts_.back(); }

    /// The rungs of the slice that holds this cell. A rung is one side of each of the slice's cells.
    auto rungsOf(std::ptrdiff_t cell) const
    {
        const std::uint32_t* start = starts_.data() + static_cast<std::size_t>(cell) / width;
        return std::views::iota(std::ptrdiff_t{start[0]}, std::ptrdiff_t{start[1]});
    }

    /// The side that one of a cell's rungs holds; nothing for padding.
    std::optional<CellSide> sideOf(localIndex cell, std::ptrdiff_t rung) const
    {
        const localIndex other = others_[rung][cell % width];
        const std::uint32_t code = codes_[rung][cell % width];
        if (code != noFace)
        {
            return CellSide(static_cast<localIndex>(code >> 2), (code & 1) != 0, other);
        }
        return other == cell ? std::nullopt : std::optional(CellSide(other - slotOfFaceZero_, false, other));
    }

    /// By rung. They lie apart, since most loops read only one of them.
    const Others* others() const { return others_.data(); }
    const Codes* codes() const { return codes_.data(); }

    /// Calls `visit(cells, boundarySides)` for consecutive blocks of cells. The sides are those of the
    /// block's cells, so work on them finds the cells in the cache.
    template<class Visit>
    void forBlocks(const Visit& visit) const
    {
        const BoundarySide* next = boundary_.data();
        const BoundarySide* const end = next + boundary_.size();
        halocline::forBlocks(nCells_, blockSize,
                             [&](IndexRange cells)
                             {
                                 const BoundarySide* first = next;
                                 next = std::find_if(first, end, [&](BoundarySide side)
                                                     { return side.cell >= cells.end; });
                                 visit(cells, std::span(first, next));
                             });
    }

    /// Sets `sums[i]` to the sum over the internal faces of the block's cell i. It may write to the end of
    /// the last slice.
    void sumInternal(IndexRange cells, const FaceValues& values, scalar* sums) const;
    void sumInternalMagnitudes(IndexRange cells, const FaceValues& values, scalar* sums) const;

    /// Calls `take(cells, sums)` for each block, with the sums over all of each cell's faces.
    void sum(const FaceField<scalar>& field, Summand summand,
             const std::function<void(IndexRange, const scalar*)>& take) const;

private:
    static constexpr std::uint32_t noFace = 2;

    localIndex nCells_;
    localIndex slotOfFaceZero_;
    Array<std::uint32_t> starts_;
    Array<Others> others_;
    Array<Codes> codes_;
    Array<BoundarySide> boundary_;
};

/// The face of each side in SideSlices. Padding repeats the side before it.
struct RungFaces
{
    explicit RungFaces(const FvMesh& mesh);

    Array<SideSlices::Others> faces;
};

/// A vector for each lane, by direction.
using RungVectors = std::array<std::array<scalar, SideSlices::width>, 3>;

/// Sets each lane to the simd::Packed<vector> `vectorOf(lane)`.
template<class VectorOf>
void storeAbreast(RungVectors& to, const VectorOf& vectorOf)
{
    const auto a = vectorOf(0).lanes;
    const auto b = vectorOf(1).lanes;
    const auto c = vectorOf(2).lanes;
    const auto d = vectorOf(3).lanes;
    const auto frontOfAC = __builtin_shufflevector(a, c, 0, 1, 4, 5);
    const auto frontOfBD = __builtin_shufflevector(b, d, 0, 1, 4, 5);
    const auto backOfAC = __builtin_shufflevector(a, c, 2, 3, 6, 7);
    const auto backOfBD = __builtin_shufflevector(b, d, 2, 3, 6, 7);
    SideSlices::Lanes::store(to[0].data(), __builtin_shufflevector(frontOfAC, frontOfBD, 0, 4, 2, 6));
    SideSlices::Lanes::store(to[1].data(), __builtin_shufflevector(frontOfAC, frontOfBD, 1, 5, 3, 7));
    SideSlices::Lanes::store(to[2].data(), __builtin_shufflevector(backOfAC, backOfBD, 0, 4, 2, 6));
}

/// Calls `visit(lane)` for each lane of a slice, unrolled.
template<class Visit>
void forLanes(const Visit& visit)
{
    [&]<int... Lane>(std::integer_sequence<int, Lane...>)
    { (visit(Lane), ...); }(std::make_integer_sequence<int, SideSlices::width>());
}

/// Calls `visit(first cell)` for each slice that has any of these cells.
template<class Visit>
void forSlices(IndexRange cells, const Visit& visit)
{
    constexpr int width = SideSlices::width;
    forEach({cells.begin / width, (cells.end + width - 1) / width},
            [&](std::ptrdiff_t slice) { visit(slice * width); });
}

} // namespace halocline::detail
