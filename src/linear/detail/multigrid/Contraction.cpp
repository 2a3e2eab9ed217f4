#include <linear/detail/multigrid/Aggregation.hpp>

#include <Pstream/Migration.hpp>
#include <core/RowList.hpp>

#include <numeric>

namespace halocline::linear
{
namespace
{

/// Builds a coarse graph. A fine row whose parent is on another rank first sends its entries there.
class Contraction
{
public:
    Contraction(const Graph& fine, const Aggregates& aggregates, Terms terms, Coarsening& coarsening)
        : fine_(fine), parents_(aggregates.parents), links_(coarsening), me_(UPstream::myProcNo(fine.comm))
    {
        coarse_.comm = fine.comm;
        coarse_.reproducible = fine.reproducible;
        coarse_.nRows = aggregates.nCoarseRows;
        moveRows();
        numberColumns();
        listParents();
        listChildren();
        sumEntries(terms == Terms::listed);
    }

    Graph take() { return std::move(coarse_); }

private:
    static constexpr localIndex dropped = -1;
    static constexpr localIndex elsewhere = -2;

    struct MovedRow
    {
        Parent parent;
        globalLabel id;
        localIndex row;
    };

    struct MovedEntry
    {
        Parent columnParent;
        localIndex position;
        float weight;
    };

    bool isElsewhere(const Parent& parent) const { return parent.exists() && parent.address.rank != me_; }

    localIndex positionOf(localIndex entry) const
    {
        return fine_.position.empty() ? 0 : fine_.position[entry];
    }

    void moveRows()
    {
        std::vector<int> ranks;
        std::vector<MovedRow> rows;
        RowList<MovedEntry> entries;
        for (localIndex row = 0; row < fine_.nRows; ++row)
        {
            const Parent& parent = parents_[row];
            if (!isElsewhere(parent))
            {
                continue;
            }
            ranks.push_back(parent.address.rank);
            rows.push_back({parent, fine_.id[row], row});
            for (localIndex entry = fine_.start[row]; entry < fine_.start[row + 1]; ++entry)
            {
                const Parent& other = parents_[fine_.column[entry]];
                if (other.exists() && other.id != parent.id)
                {
                    entries.values.push_back({other, positionOf(entry), fine_.weight[entry]});
                }
            }
            entries.endRow();
        }
        const Migration migration(ranks, fine_.comm);
        movedRows_ = migration.send(rows);
        movedEntries_ = migration.send(entries);
        const std::vector<int> senders = migration.senders();
        for (std::size_t moved = 0; moved < senders.size(); ++moved)
        {
            links_.remoteChildren.push_back({senders[moved], movedRows_[moved].row});
            for (const MovedEntry& entry : movedEntries_[moved])
            {
                links_.remoteTerms.push_back({senders[moved], entry.position});
            }
        }
    }

    static void sortUnique(std::vector<RemoteIndex>& addresses)
    {
        std::sort(addresses.begin(), addresses.end());
        addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
    }

    localIndex ghostIn(const std::vector<RemoteIndex>& sorted, RemoteIndex address) const
    {
        return coarse_.firstGhost() +
               static_cast<localIndex>(std::lower_bound(sorted.begin(), sorted.end(), address) -
                                       sorted.begin());
    }

    localIndex coarseColumnOf(const Parent& parent)
    {
        const localIndex column =
            isElsewhere(parent) ? ghostIn(coarse_.ghosts, parent.address) : parent.address.index;
        coarse_.id[column] = parent.id;
        return column;
    }

    void numberColumns()
    {
        coarseColumn_.resize(fine_.nColumns());
        for (localIndex column = 0; column < fine_.nColumns(); ++column)
        {
            const Parent& parent = parents_[column];
            coarseColumn_[column] = isElsewhere(parent) ? elsewhere
                                    : parent.exists()   ? parent.address.index
                                                        : dropped;
        }
        nTerms_ = movedEntries_.values.size();
        std::vector<localIndex> foreign;
        for (localIndex row = 0; row < fine_.nRows; ++row)
        {
            const localIndex own = coarseColumn_[row];
            for (localIndex entry = fine_.start[row]; own >= 0 && entry < fine_.start[row + 1]; ++entry)
            {
                const localIndex other = coarseColumn_[fine_.column[entry]];
                nTerms_ += static_cast<std::size_t>(other != own && other != dropped);
                if (other == elsewhere)
                {
                    foreign.push_back(fine_.column[entry]);
                    coarse_.ghosts.push_back(parents_[foreign.back()].address);
                }
            }
        }
        for (const MovedEntry& entry : movedEntries_.values)
        {
            if (isElsewhere(entry.columnParent))
            {
                coarse_.ghosts.push_back(entry.columnParent.address);
            }
        }
        sortUnique(coarse_.ghosts);
        coarse_.id.assign(coarse_.nColumns(), -1);
        for (const localIndex column : foreign)
        {
            coarseColumn_[column] = coarseColumnOf(parents_[column]);
        }
        movedColumns_.reserve(movedEntries_.values.size());
        for (const MovedEntry& entry : movedEntries_.values)
        {
            movedColumns_.push_back(coarseColumnOf(entry.columnParent));
        }
    }

    void listParents()
    {
        for (localIndex row = 0; row < fine_.nRows; ++row)
        {
            if (isElsewhere(parents_[row]))
            {
                links_.remoteParents.push_back(parents_[row].address);
            }
        }
        sortUnique(links_.remoteParents);
        links_.parent.assign(fine_.firstGhost(),
                             coarse_.firstGhost() + static_cast<localIndex>(links_.remoteParents.size()));
        for (localIndex row = 0; row < fine_.nRows; ++row)
        {
            const Parent& parent = parents_[row];
            if (parent.exists())
            {
                links_.parent[row] = isElsewhere(parent) ? ghostIn(links_.remoteParents, parent.address)
                                                         : coarseColumnOf(parent);
            }
        }
    }

    template<class Visit>
    void forChildren(Visit visit)
    {
        for (localIndex row = 0; row < fine_.nRows; ++row)
        {
            if (links_.parent[row] < coarse_.nRows)
            {
                visit(links_.parent[row], row);
            }
        }
        localIndex child = fine_.firstGhost();
        for (const MovedRow& row : movedRows_)
        {
            visit(coarseColumnOf(row.parent), child++);
        }
    }

    void listChildren()
    {
        Array<localIndex>& start = links_.childStart;
        start.assign(coarse_.nRows + 2, 0);
        forChildren([&](localIndex parent, localIndex /*child*/) { ++start[parent + 2]; });
        std::partial_sum(start.begin(), start.end(), start.begin());
        links_.children.resize(start.back());
        forChildren([&](localIndex parent, localIndex child)
                    { links_.children[start[parent + 1]++] = child; });
        start.pop_back();

        const auto idOf = [this](localIndex child)
        { return child < fine_.nRows ? fine_.id[child] : movedRows_[child - fine_.firstGhost()].id; };
        for (localIndex row = 0; row < coarse_.nRows; ++row)
        {
            sortFew(links_.children.data() + start[row], links_.children.data() + start[row + 1], idOf);
        }
    }

    /// An insertion sort, since the lists are short and mostly in order.
    template<class Key>
    static void sortFew(localIndex* begin, localIndex* end, Key key)
    {
        for (localIndex* next = begin; next != end; ++next)
        {
            for (localIndex* item = next; item != begin && key(item[0]) < key(item[-1]); --item)
            {
                std::swap(item[0], item[-1]);
            }
        }
    }

    /// Calls `visit(coarseColumn, position, weight)` for the entries that leave a coarse row's aggregate.
    template<class Visit>
    void forTerms(localIndex row, Visit visit) const
    {
        for (localIndex i = links_.childStart[row]; i < links_.childStart[row + 1]; ++i)
        {
            const localIndex child = links_.children[i];
            if (child >= fine_.nRows)
            {
                const localIndex moved = child - fine_.firstGhost();
                const Array<label>& start = movedEntries_.offsets;
                for (auto entry = static_cast<localIndex>(start[moved]); entry < start[moved + 1]; ++entry)
                {
                    visit(movedColumns_[entry], fine_.nPositions + entry, movedEntries_.values[entry].weight);
                }
                continue;
            }
            for (localIndex entry = fine_.start[child]; entry < fine_.start[child + 1]; ++entry)
            {
                const localIndex column = coarseColumn_[fine_.column[entry]];
                if (column != row && column != dropped)
                {
                    visit(column, positionOf(entry), fine_.weight[entry]);
                }
            }
        }
    }

    localIndex* makeRoom()
    {
        coarse_.column.resize(2 * coarse_.column.size());
        coarse_.weight.resize(coarse_.column.size());
        return coarse_.column.data();
    }

    void sumEntries(bool listTerms)
    {
        const std::size_t guess = std::min(nTerms_, 8 * static_cast<std::size_t>(coarse_.nRows)) + 1;
        coarse_.start.assign(coarse_.nRows + 1, 0);
        coarse_.column.resize(guess);
        coarse_.weight.resize(guess);
        links_.terms.resize(listTerms ? nTerms_ : 0);
        links_.termStart.reserve(listTerms ? guess : 1);
        links_.termStart.assign(1, 0);

        Array<double> weights(coarse_.nColumns(), 0);
        Array<localIndex> counts(coarse_.nColumns(), 0);
        localIndex* columns = coarse_.column.data();
        localIndex end = 0;
        for (localIndex row = 0; row < coarse_.nRows; ++row)
        {
            const localIndex begin = end;
            forTerms(row,
                     [&](localIndex column, localIndex /*position*/, float weight)
                     {
                         if (std::cmp_equal(end, coarse_.column.size()))
                         {
                             columns = makeRoom();
                         }
                         columns[end] = column;
                         end += static_cast<localIndex>(counts[column]++ == 0);
                         weights[column] += weight;
                     });
            coarse_.start[row + 1] = end;
            if (listTerms)
            {
                sortFew(columns + begin, columns + end,
                        [this](localIndex column) { return coarse_.id[column]; });
                for (localIndex entry = begin; entry < end; ++entry)
                {
                    const localIndex first = links_.termStart.back();
                    links_.termStart.push_back(first + std::exchange(counts[columns[entry]], first));
                }
                forTerms(row, [&](localIndex column, localIndex position, float /*weight*/)
                         { links_.terms[counts[column]++] = position; });
            }
            for (localIndex entry = begin; entry < end; ++entry)
            {
                coarse_.weight[entry] = static_cast<float>(std::exchange(weights[columns[entry]], 0));
                counts[columns[entry]] = 0;
            }
        }
        coarse_.column.resize(end);
        coarse_.weight.resize(end);
    }

    const Graph& fine_;
    const Array<Parent>& parents_;
    Coarsening& links_;
    int me_;
    Graph coarse_;
    std::size_t nTerms_ = 0;
    Array<localIndex> coarseColumn_;
    std::vector<MovedRow> movedRows_;
    RowList<MovedEntry> movedEntries_;
    std::vector<localIndex> movedColumns_;
};

} // namespace

Graph contract(const Graph& fine, const Aggregates& aggregates, Terms terms, Coarsening& coarsening)
{
    return Contraction(fine, aggregates, terms, coarsening).take();
}

} // namespace halocline::linear
