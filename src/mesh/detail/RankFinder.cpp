#include <mesh/detail/RankFinder.hpp>

#include <Pstream/collectives.hpp>

#include <algorithm>

namespace halocline::detail
{

RankFinder::RankFinder(std::span<const Box> outline, Communicator comm, Location where)
    : outlines_(Pstream::allGatherRows(outline, comm, where)), tree_(outlines_.values)
{
    for (int rank = 0; rank < outlines_.size(); ++rank)
    {
        rankOfBox_.insert(rankOfBox_.end(), outlines_[rank].size(), rank);
    }
}

void RankFinder::findTouching(const Box& box, std::vector<localIndex>& ranks) const
{
    tree_.findTouching(box, ranks);
    std::ranges::transform(ranks, ranks.begin(), [&](localIndex found) { return rankOfBox_[found]; });
    std::ranges::sort(ranks);
    ranks.erase(std::ranges::unique(ranks).begin(), ranks.end());
}

scalar RankFinder::reachFrom(const vector& point) const
{
    const localIndex near = tree_.findNearest(point);
    if (near < 0)
    {
        return 0;
    }
    // What that box holds is no further than its far corner.
    const Box& box = outlines_.values[near];
    return (point - box.lower).cwiseMax(box.upper - point).norm();
}

} // namespace halocline::detail
