#pragma once

#include <Pstream/UPstream.hpp>
#include <core/RowList.hpp>
#include <mesh/detail/BoxTree.hpp>

namespace halocline::detail
{

/// The first step of a search over all ranks: which of them may have what lies at a place.
class RankFinder
{
public:
    /// Collective. `outline` is a few boxes, none of them empty, that cover what this rank has.
    RankFinder(std::span<const Box> outline, Communicator comm, Location where = Location::current());

    /// Sets `ranks` to those whose outlines touch `box`, in rising order.
    void findTouching(const Box& box, std::vector<localIndex>& ranks) const;

    /// A distance from the point within which some rank has something; 0 if none has anything.
    scalar reachFrom(const vector& point) const;

private:
    RowList<Box> outlines_;
    BoxTree tree_;
    std::vector<int> rankOfBox_;
};

} // namespace halocline::detail
