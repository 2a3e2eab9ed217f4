#pragma once

#include <linear/detail/matrix/Graph.hpp>
#include <linear/detail/matrix/rowLoops.hpp>

namespace halocline::linear
{

/// What sets the matrix of one component of a vector apart from the others'.
struct Component
{
    float* rowSum = nullptr;

    /// Empty, or what each ghost's value is multiplied by.
    std::span<const double> ghostFactors;
};

using Components = std::span<const Component>;

struct Slice
{
    /// How the columns are held.
    enum class Form : std::uint8_t
    {
        /// Each slot's are consecutive, and one distance from the rows stands for them.
        banded,

        /// In 16 bits, counted from `base`.
        near,
        far
    };

    localIndex firstSlot;

    /// Where its distances or columns start.
    localIndex firstIndex;
    localIndex base;

    Form form;

    /// Whether a row has a neighbour in an adjacent slice other than the row next to it, as in a narrow
    /// block.
    bool reachesAcross = false;
};

/// The columns of one slot of a banded slice.
template<class L>
struct BandColumns
{
    std::ptrdiff_t first;

    auto operator()(const auto* x) const { return L::load(x + first); }
    localIndex operator[](int lane) const { return static_cast<localIndex>(first) + lane; }
};

template<class L, class Index>
struct ListedColumns
{
    std::ptrdiff_t base;
    const Index* offsets;

    auto operator()(const auto* x) const
    {
        return L::generate([from = x + base, at = offsets](int lane) { return from[at[lane]]; });
    }

    localIndex operator[](int lane) const { return static_cast<localIndex>(base) + offsets[lane]; }
};

/// What a kernel needs of a SlicedPattern, to be captured by value.
struct PatternView
{
    const Slice* slices;
    const localIndex* distances;
    const std::uint16_t* nearColumns;
    const localIndex* farColumns;
    Direction direction = Direction::forward;

    /// Calls `visit(position, columns)` for each entry of the rows from `row` on, in order.
    /// `columns(x)` gives the values of x in the entry's columns, and `columns[lane]` one of their numbers.
    template<class L, class Visit>
    void forEntries(L /*lanes*/, localIndex row, Visit visit) const
    {
        const Slice* slice = slices + static_cast<unsigned>(row) / sliceRows;
        const std::ptrdiff_t lane = L::width == sliceRows ? 0 : static_cast<unsigned>(row) % sliceRows;
        const std::ptrdiff_t end = std::ptrdiff_t{slice[1].firstSlot} * sliceRows;
        std::ptrdiff_t position = std::ptrdiff_t{slice->firstSlot} * sliceRows + lane;
        const auto listed = [&]<class Index>(std::ptrdiff_t base, const Index* offsets)
        {
            for (offsets += slice->firstIndex + lane; position < end;
                 position += sliceRows, offsets += sliceRows)
            {
                prefetchAhead(offsets, direction);
                visit(position, ListedColumns<L, Index>{base, offsets});
            }
        };
        if (slice->form == Slice::Form::banded)
        {
            for (const localIndex* next = distances + slice->firstIndex; position < end;
                 position += sliceRows)
            {
                visit(position, BandColumns<L>{std::ptrdiff_t{row} + *next++});
            }
        }
        else if (slice->form == Slice::Form::near)
        {
            listed(slice->base, nearColumns);
        }
        else
        {
            listed(0, farColumns);
        }
    }

    /// Calls `visit(position, column)` for one row's entries in order, padding included.
    template<class Visit>
    void forRow(localIndex row, Visit visit) const
    {
        forEntries(simd::Lanes<float, 1>(), row, [&](std::ptrdiff_t position, auto columns)
                   { visit(static_cast<localIndex>(position), columns[0]); });
    }
};

/// Where the off-diagonal entries of a matrix lie, as sliced ELLPACK (Kreutzer et al. 2014). A slot holds
/// one entry of each row of a slice, or a zero. In a banded slice each slot's columns are consecutive,
/// so that it needs neither indices nor gathers. The rows of a reproducible graph keep the order of their
/// entries, and the others' are sorted by column.
class SlicedPattern
{
public:
    SlicedPattern() = default;

    /// Records in the graph the position of each of its entries. Collective.
    explicit SlicedPattern(Graph& graph);

    localIndex nRows() const { return nRows_; }
    localIndex nPaddedRows() const { return padToSlices(nRows_); }
    localIndex nColumns() const { return nColumns_; }
    localIndex nPositions() const { return slices_.empty() ? 0 : slices_.back().firstSlot * sliceRows; }
    std::size_t indexBytes() const;

    /// How many entries join two rows of one slice, which a sweep in place treats as Jacobi would.
    localIndex nInnerEntries() const { return nInnerEntries_; }

    /// Whether most rows are neighbours of the next, which gives nearly two such entries a row.
    bool runsInLines() const { return nInnerEntries_ > nRows_; }

    PatternView view(Direction direction = Direction::forward) const
    {
        return {slices_.data(), distances_.data(), nearColumns_.data(), farColumns_.data(), direction};
    }

    const Halo& halo() const { return halo_; }

    /// Runs `kernel(ranges)` over all rows while the ghosts of the vectors are filled. Collective.
    /// `components` may be empty if no ghost is to be transformed.
    template<class T, class Kernel>
    void overlap(std::span<T* const> vectors, Components components, Kernel kernel) const
    {
        halo_.exchangeDuring(vectors, [&] { kernel(std::span(interior_)); });
        transformGhosts(vectors, components);
        if (!border_.empty())
        {
            kernel(std::span(border_));
        }
    }

    /// The same with no work meanwhile.
    template<class T>
    void fillGhosts(std::span<T* const> vectors, Components components) const
    {
        halo_.exchangeDuring(vectors, [] {});
        transformGhosts(vectors, components);
    }

private:
    class Builder;

    template<class T>
    void transformGhosts(std::span<T* const> vectors, Components components) const
    {
        for (std::size_t c = 0; c < components.size(); ++c)
        {
            T* ghost = vectors[c] + nPaddedRows();
            for (const double factor : components[c].ghostFactors)
            {
                *ghost++ *= static_cast<T>(factor);
            }
        }
    }

    localIndex nRows_ = 0;
    localIndex nColumns_ = 0;
    localIndex nInnerEntries_ = 0;
    Array<Slice> slices_;
    Array<localIndex> distances_;
    Array<std::uint16_t> nearColumns_;
    Array<localIndex> farColumns_;

    /// Long runs of slices that read no ghosts, and the rest.
    std::vector<RowRange> interior_;
    std::vector<RowRange> border_;
    Halo halo_;
};

} // namespace halocline::linear
