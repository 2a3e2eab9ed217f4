#include <linear/detail/matrix/SlicedPattern.hpp>

#include <core/Error.hpp>

#include <numeric>

namespace halocline::linear
{

class SlicedPattern::Builder
{
public:
    Builder(SlicedPattern& pattern, Graph& graph) : pattern_(pattern), graph_(graph) {}

    /// Returns whether the slice reads ghosts.
    bool addSlice(localIndex firstRow)
    {
        first_ = firstRow;
        nLanes_ = std::min(sliceRows, graph_.nRows - firstRow);
        listEntries();
        constexpr localIndex maxSlots = std::numeric_limits<localIndex>::max() / sliceRows;
        if (2 * longest_ > maxSlots - nSlots_)
        {
            throw Error("a rank's matrix has more than {} entries; use more ranks", maxSlots * sliceRows);
        }
        slice_ = {nSlots_, 0, 0, Slice::Form::banded, reachesAcross()};
        if (repeatsBands() || findBands())
        {
            addBanded();
        }
        else if (highest_ - lowest_ <= std::numeric_limits<std::uint16_t>::max())
        {
            addListed(Slice::Form::near, lowest_, pattern_.nearColumns_);
        }
        else
        {
            addListed(Slice::Form::far, 0, pattern_.farColumns_);
        }
        pattern_.slices_.push_back(slice_);
        return highest_ >= graph_.firstGhost();
    }

    void finish() { pattern_.slices_.push_back({nSlots_, 0, 0, Slice::Form::banded}); }

private:
    struct Entry
    {
        localIndex column;
        localIndex index;
    };

    std::span<Entry> entriesOf(localIndex lane)
    {
        const localIndex* start = &graph_.start[first_];
        return {entries_.data() + (start[lane] - start[0]), entries_.data() + (start[lane + 1] - start[0])};
    }

    bool reachesAcross()
    {
        bool found = false;
        for (localIndex lane = 0; lane < nLanes_; ++lane)
        {
            for (const Entry& entry : entriesOf(lane))
            {
                const localIndex place = entry.column - first_;
                const bool adjacent = place < 0 ? place >= -sliceRows : place / sliceRows == 1;
                found |= adjacent && std::abs(place - lane) > 1;
            }
        }
        return found;
    }

    void listEntries()
    {
        const localIndex begin = graph_.start[first_];
        entries_.resize(graph_.start[first_ + nLanes_] - begin);
        lowest_ = first_;
        highest_ = first_ + sliceRows - 1;
        localIndex index = begin;
        for (Entry& entry : entries_)
        {
            entry = {graph_.column[index], index};
            ++index;
            lowest_ = std::min(lowest_, entry.column);
            highest_ = std::max(highest_, entry.column);
            pattern_.nInnerEntries_ +=
                static_cast<int>(static_cast<unsigned>(entry.column - first_) < sliceRows);
        }
        longest_ = 0;
        for (localIndex lane = 0; lane < nLanes_; ++lane)
        {
            const std::span<Entry> row = entriesOf(lane);
            longest_ = std::max(longest_, static_cast<localIndex>(row.size()));
            if (!graph_.reproducible && !std::ranges::is_sorted(row, {}, &Entry::column))
            {
                std::ranges::sort(row, {}, &Entry::column);
            }
        }
    }

    bool fits(localIndex distance) const
    {
        return first_ + distance >= 0 && first_ + distance + sliceRows <= graph_.nColumns();
    }

    /// Whether every row has just the bands of the last attempt, as most in a block do.
    bool repeatsBands()
    {
        bool same = entries_.size() == sliceRows * bands_.size() && std::cmp_equal(longest_, bands_.size());
        const Entry* entry = entries_.data();
        for (localIndex row = first_; same && row < first_ + sliceRows; ++row)
        {
            for (const localIndex distance : bands_)
            {
                same &= entry++->column == row + distance;
            }
        }
        return same;
    }

    /// Grows one sequence of distances that has each row's as a subsequence.
    bool findBands()
    {
        // A listed slot costs half as many bytes again as a banded one, and a gather besides.
        const auto limit = static_cast<std::size_t>(std::min(longest_ + longest_ / 2, 64));
        bands_.clear();
        for (localIndex lane = 0; lane < nLanes_; ++lane)
        {
            auto next = bands_.begin();
            for (const Entry& entry : entriesOf(lane))
            {
                const localIndex distance = entry.column - (first_ + lane);
                if (const auto found = std::find(next, bands_.end(), distance); found != bands_.end())
                {
                    next = found + 1;
                    continue;
                }
                if (bands_.size() == limit || !fits(distance))
                {
                    return false;
                }
                if (!graph_.reproducible)
                {
                    next = std::lower_bound(next, bands_.end(), distance);
                }
                next = bands_.insert(next, distance) + 1;
            }
        }
        return true;
    }

    void place(const Entry& entry, localIndex slot, localIndex lane)
    {
        graph_.position[entry.index] = (nSlots_ + slot) * sliceRows + lane;
    }

    void addBanded()
    {
        for (localIndex lane = 0; lane < nLanes_; ++lane)
        {
            localIndex slot = 0;
            for (const Entry& entry : entriesOf(lane))
            {
                while (bands_[slot] != entry.column - (first_ + lane))
                {
                    ++slot;
                }
                place(entry, slot++, lane);
            }
        }
        Array<localIndex>& distances = pattern_.distances_;
        if (distances.size() < bands_.size() ||
            !std::equal(bands_.rbegin(), bands_.rend(), distances.rbegin()))
        {
            distances.insert(distances.end(), bands_.begin(), bands_.end());
        }
        slice_.firstIndex = static_cast<localIndex>(distances.size() - bands_.size());
        for (const localIndex distance : bands_)
        {
            highest_ = std::max(highest_, first_ + distance + sliceRows - 1);
        }
        nSlots_ += static_cast<localIndex>(bands_.size());
    }

    template<class Index>
    void addListed(Slice::Form form, localIndex base, Array<Index>& columns)
    {
        slice_.form = form;
        slice_.base = base;
        slice_.firstIndex = static_cast<localIndex>(columns.size());
        columns.resize(columns.size() + static_cast<std::size_t>(longest_) * sliceRows,
                       static_cast<Index>(first_ - base));
        for (localIndex lane = 0; lane < nLanes_; ++lane)
        {
            localIndex slot = 0;
            for (const Entry& entry : entriesOf(lane))
            {
                columns[slice_.firstIndex + slot * sliceRows + lane] =
                    static_cast<Index>(entry.column - base);
                place(entry, slot++, lane);
            }
        }
        nSlots_ += longest_;
    }

    SlicedPattern& pattern_;
    Graph& graph_;
    localIndex nSlots_ = 0;

    // The slice in hand.
    Slice slice_{};
    localIndex first_ = 0;
    localIndex nLanes_ = 0;
    localIndex longest_ = 0;
    localIndex lowest_ = 0;
    localIndex highest_ = 0;
    Array<Entry> entries_;
    std::vector<localIndex> bands_;
};

SlicedPattern::SlicedPattern(Graph& graph)
    : nRows_(graph.nRows),
      nColumns_(graph.nColumns()),
      halo_(graph.comm, graph.ghosts, padToSlices(graph.nRows))
{
    graph.position.resize(graph.column.size());
    slices_.reserve(nPaddedRows() / sliceRows + 1);
    Builder builder(*this, graph);

    // Jumping between short ranges would cost more than their overlap with an exchange gains.
    constexpr localIndex shortestInterior = 1024;
    localIndex borderStart = 0;
    localIndex interiorStart = 0;
    const auto endInterior = [&](localIndex end)
    {
        if (end - interiorStart >= shortestInterior)
        {
            if (borderStart < interiorStart)
            {
                border_.push_back({borderStart, interiorStart});
            }
            interior_.push_back({interiorStart, end});
            borderStart = end;
        }
        interiorStart = end + sliceRows;
    };
    for (localIndex first = 0; first < nRows_; first += sliceRows)
    {
        if (builder.addSlice(first))
        {
            endInterior(first);
        }
    }
    endInterior(nPaddedRows());
    if (borderStart < nPaddedRows())
    {
        border_.push_back({borderStart, nPaddedRows()});
    }
    builder.finish();
    nearColumns_.shrink_to_fit();
    farColumns_.shrink_to_fit();
    graph.nPositions = nPositions();
}

std::size_t SlicedPattern::indexBytes() const
{
    return std::span(slices_).size_bytes() + std::span(distances_).size_bytes() +
           std::span(nearColumns_).size_bytes() + std::span(farColumns_).size_bytes();
}

} // namespace halocline::linear
