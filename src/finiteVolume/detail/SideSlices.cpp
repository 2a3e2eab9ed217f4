#include <finiteVolume/detail/SideSlices.hpp>

namespace halocline::detail
{
namespace
{

using Lanes = SideSlices::Lanes;
using Summand = SideSlices::Summand;

template<Summand What>
void sumRungs(const SideSlices& slices, IndexRange cells, const SideSlices::FaceValues& values, scalar* sums)
{
    using Bits = Lanes::As<std::conditional_t<sizeof(scalar) == 4, std::uint32_t, std::uint64_t>>;
    forSlices(cells,
              [&, codes = slices.codes()](std::ptrdiff_t first)
              {
                  Lanes::Pack sum = {};
                  for (const std::ptrdiff_t rung : slices.rungsOf(first))
                  {
                      simd::prefetch(values.at(codes[rung + SideSlices::lookAhead][0]),
                                     codes + rung + 4 * SideSlices::lookAhead);
                      const auto term =
                          Lanes::generate([&](int lane) { return *values.at(codes[rung][lane]); });
                      if constexpr (What == Summand::outflow)
                      {
                          const auto signs = Bits::load(codes[rung].data()) << (8 * sizeof(scalar) - 1);
                          sum += reinterpret_cast<Lanes::Pack>(reinterpret_cast<Bits::Pack>(term) ^ signs);
                      }
                      else
                      {
                          sum += What == Summand::magnitude ? Lanes::abs(term) : term;
                      }
                  }
                  Lanes::store(sums + (first - cells.begin), sum);
              });
}

} // namespace

SideSlices::SideSlices(const FvMesh& mesh) : nCells_(mesh.nCells()), starts_{0}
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

void SideSlices::sumInternal(IndexRange cells, const FaceValues& values, Summand summand, scalar* sums) const
{
    (summand == Summand::value       ? sumRungs<Summand::value>
     : summand == Summand::magnitude ? sumRungs<Summand::magnitude>
                                     : sumRungs<Summand::outflow>)(*this, cells, values, sums);
}

void SideSlices::sum(const FaceField<scalar>& field, Summand summand,
                     const std::function<void(IndexRange, const scalar*)>& take) const
{
    forBlocks(
        [&](IndexRange cells, std::span<const BoundarySide> boundary)
        {
            scalar sums[blockSize];
            sumInternal(cells, {field.data(), field.data()}, summand, sums);
            for (const auto [cell, face] : boundary)
            {
                sums[cell - cells.begin] +=
                    summand == Summand::magnitude ? std::abs(field[face]) : field[face];
            }
            take(cells, sums);
        });
}

} // namespace halocline::detail
