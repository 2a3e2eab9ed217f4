#include <linear/detail/matrix/Halo.hpp>

#include <Pstream/collectives.hpp>

#include <algorithm>

namespace halocline::linear
{

Halo::Halo(Communicator comm, const std::vector<RemoteIndex>& wanted, localIndex first)
    : destinationSize_(first + wanted.size())
{
    if (!returnReduce(!wanted.empty(), orOp<bool>(), UPstream::msgType(), comm))
    {
        return;
    }
    plan_ = ExchangePlan::fetching(wanted, first, comm);
    active_ = !plan_.neighbours().empty();
    for (const ExchangePlan::Neighbour& neighbour : plan_.neighbours())
    {
        for (const localIndex index : neighbour.send)
        {
            sourceSize_ = std::max<std::size_t>(sourceSize_, index + 1);
        }
    }
}

} // namespace halocline::linear
