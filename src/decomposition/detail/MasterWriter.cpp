#include <decomposition/detail/MasterWriter.hpp>

#include <Pstream/streams.hpp>

#include <algorithm>
#include <numeric>

namespace halocline::decomposition
{
namespace
{

constexpr auto standardSend = UPstream::commsTypes::scheduled;

/// A range of one rank's piece; no piece ends the service.
struct PieceRequest
{
    globalLabel piece = -1;
    globalLabel begin = 0;
    globalLabel end = 0;
};

std::span<const std::byte> bytesOf(const NumberList& list, globalLabel begin, globalLabel end)
{
    const std::size_t width = list.components();
    const auto range = [&](auto all)
    { return std::as_bytes(all.subspan(begin * width, (end - begin) * width)); };
    return list.holdsLabels() ? range(list.labels()) : range(list.scalars());
}

template<class T>
Array<T> requestRange(const NumberList& own, const PieceRequest& whole,
                      const std::vector<globalLabel>& starts)
{
    const std::size_t width = own.components();
    Array<T> items((whole.end - whole.begin) * width);
    for (globalLabel next = whole.begin; next < whole.end;)
    {
        const int rank = static_cast<int>(std::ranges::upper_bound(starts, next) - starts.begin()) - 1;
        const globalLabel end = std::min(whole.end, starts[rank + 1]);
        const PieceRequest request{whole.piece, next - starts[rank], end - starts[rank]};
        T* into = items.data() + (next - whole.begin) * width;
        const std::size_t bytes = (end - next) * width * sizeof(T);
        if (rank == UPstream::masterNo())
        {
            std::memcpy(into, bytesOf(own, request.begin, request.end).data(), bytes);
        }
        else
        {
            UOPstream::write(standardSend, rank, &request, sizeof request);
            UIPstream::read(standardSend, rank, into, bytes);
        }
        next = end;
    }
    return items;
}

} // namespace

NumberList MasterWriter::share(const NumberList& piece)
{
    if (UPstream::nProcs() == 1)
    {
        return piece;
    }
    std::vector<globalLabel> starts(UPstream::nProcs() + 1, 0);
    UPstream::allGather(std::array{piece.size()}, std::span(starts).subspan(1));
    std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
    const globalLabel number = std::ssize(pieces_);
    pieces_.push_back(piece);
    return NumberList::deferred(
        piece.type(), starts.back(),
        [=](globalLabel begin, globalLabel end)
        {
            return piece.holdsLabels()
                       ? NumberList(requestRange<label>(piece, {number, begin, end}, starts), piece.type())
                       : NumberList(piece.type(), requestRange<scalar>(piece, {number, begin, end}, starts));
        });
}

void MasterWriter::run(const std::function<void()>& action) const
{
    if (UPstream::master())
    {
        action();
        const PieceRequest none;
        for (const int rank : UPstream::subProcs())
        {
            UOPstream::write(standardSend, rank, &none, sizeof none);
        }
        return;
    }
    for (PieceRequest request;;)
    {
        UIPstream::read(standardSend, UPstream::masterNo(), &request, sizeof request);
        if (request.piece < 0)
        {
            return;
        }
        const auto bytes = bytesOf(pieces_[request.piece], request.begin, request.end);
        UOPstream::write(standardSend, UPstream::masterNo(), bytes.data(), bytes.size());
    }
}

} // namespace halocline::decomposition
