#include <finiteVolume/detail/SideSlices.hpp>

namespace halocline::detail
{
namespace
{

using Lanes = SideSlices::Lanes;
using Summand = SideSlices::Summand;

using Bits = Lanes::As<std::conditional_t<sizeof(scalar) == 4, std::uint32_t, std::uint64_t>>;

/// Sums `termOf(codes, values)` over the rungs of each slice, where a side's value is at `placeOf(code)`.
template<class PlaceOf, class TermOf>
void sumRungs(const SideSlices& slices, IndexRange cells, scalar* sums, const PlaceOf& placeOf,
              const TermOf& termOf)
{
    forSlices(cells,
              [&, codes = slices.codes()](std::ptrdiff_t first)
              {
                  Lanes::Pack sum = {};
                  for (const std::ptrdiff_t rung : slices.rungsOf(first))
                  {
                      simd::prefetch(placeOf(codes[rung + SideSlices::lookAhead][0]),
                                     codes + rung + 4 * SideSlices::lookAhead);
                      sum += termOf(codes[rung],
                                    Lanes::generate([&](int lane) { return *placeOf(codes[rung][lane]); }));
                  }
                  Lanes::store(sums + (first - cells.begin), sum);
              });
}

/// With one array a side needs no choice between arrays: `noFace` reads the first face, and is then cleared.
template<Summand What>
void sumOneArray(const SideSlices& slices, IndexRange cells, const scalar* values, scalar* sums)
{
    sumRungs(
        slices, cells, sums, [values](std::uint32_t code) { return values + (code >> 2); },
        [](const SideSlices::Codes& codes, const Lanes::Pack& read)
        {
            const auto flags = Bits::load(codes.data());
            const auto bits = reinterpret_cast<Bits::Pack>(read) & ((flags >> 1 & 1) - 1);
            return What == Summand::magnitude
                       ? Lanes::abs(reinterpret_cast<Lanes::Pack>(bits))
                       : reinterpret_cast<Lanes::Pack>(bits ^ flags << (8 * sizeof(scalar) - 1));
        });
}

} // namespace

SideSlices::SideSlices(const FvMesh& mesh) : nCells_(mesh.nCells()), slotOfFaceZero_(mesh.slot(0)), starts_{0}
{
    const auto forSides = [&](auto visit)
    {
        for (localIndex face = 0; face < mesh.nFaces(); ++face)
        {
            const localIndex owner = mesh.owner()[face];
            const localIndex neighbour = mesh.neighbour()[face];
            const auto code = static_cast<std::uint32_t>(face) << 2;
            if (owner < nCells_)
            {
                visit(owner, neighbour, face < mesh.nInternalFaces() ? code : noFace);
            }
            if (neighbour < nCells_)
            {
                visit(neighbour, owner, code | 1);
            }
        }
    };
    Array<std::uint32_t> counts(nCells_ + width, 0);
    forSides([&](localIndex cell, localIndex /*other*/, std::uint32_t /*code*/) { ++counts[cell]; });
    starts_.reserve(nCells_ / width + 2);
    for (localIndex first = 0; first < nCells_; first += width)
    {
        starts_.push_back(starts_.back() + *std::max_element(&counts[first], &counts[first] + width));
    }
    others_.resize(nRungs() + lookAhead);
    std::fill(others_.end() - lookAhead, others_.end(), Others{});
    codes_.assign(others_.size(), {noFace, noFace, noFace, noFace});
    for (localIndex cell = 0; cell < (nCells_ + width - 1) / width * width; ++cell)
    {
        counts[cell] = starts_[cell / width];
        for (const std::ptrdiff_t rung : rungsOf(cell))
        {
            others_[rung][cell % width] = std::min(cell, nCells_ - 1);
        }
    }
    forSides(
        [&](localIndex cell, localIndex other, std::uint32_t code)
        {
            const std::uint32_t rung = counts[cell]++;
            others_[rung][cell % width] = other;
            codes_[rung][cell % width] = code;
        });

    boundary_.reserve(mesh.nFaces() - mesh.nInternalFaces());
    for (localIndex face = mesh.nInternalFaces(); face < mesh.nFaces(); ++face)
    {
        boundary_.push_back({mesh.owner()[face], face});
    }
    std::ranges::stable_sort(boundary_, {}, &BoundarySide::cell);
}

void SideSlices::sumInternal(IndexRange cells, const FaceValues& values, scalar* sums) const
{
    sumRungs(
        *this, cells, sums, [&](std::uint32_t code) { return values.at(code); },
        [](const Codes& /*codes*/, const Lanes::Pack& read) { return read; });
}

void SideSlices::sumInternalMagnitudes(IndexRange cells, const FaceValues& values, scalar* sums) const
{
    sumRungs(
        *this, cells, sums, [&](std::uint32_t code) { return values.at(code); },
        [](const Codes& /*codes*/, const Lanes::Pack& read) { return Lanes::abs(read); });
}

void SideSlices::sum(const FaceField<scalar>& field, Summand summand,
                     const std::function<void(IndexRange, const scalar*)>& take) const
{
    forBlocks(
        [&](IndexRange cells, std::span<const BoundarySide> boundary)
        {
            scalar sums[blockSize];
            (summand == Summand::magnitude ? sumOneArray<Summand::magnitude>
                                           : sumOneArray<Summand::outflow>)(*this, cells, field.data(), sums);
            for (const auto [cell, face] : boundary)
            {
                sums[cell - cells.begin] +=
                    summand == Summand::magnitude ? std::abs(field[face]) : field[face];
            }
            take(cells, sums);
        });
}

RungFaces::RungFaces(const FvMesh& mesh)
{
    const SideSlices& slices = mesh.shared<SideSlices>();
    faces.assign(slices.nRungs(), {});
    for (localIndex cell = 0; cell < mesh.nCells(); ++cell)
    {
        localIndex face = 0;
        for (const std::ptrdiff_t rung : slices.rungsOf(cell))
        {
            const std::optional<CellSide> side = slices.sideOf(cell, rung);
            face = side ? static_cast<localIndex>(side->face()) : face;
            faces[rung][cell % SideSlices::width] = face;
        }
    }
}

} // namespace halocline::detail
