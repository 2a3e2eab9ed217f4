#include <Pstream/exchange/IndexList.hpp>

#include <Pstream/exchange/copies.hpp>

#include <algorithm>

namespace halocline::detail
{
namespace
{

constexpr std::size_t shortestMeanRun = 16;

/// By how much each index exceeds the one before, or 0 if they do not rise evenly.
std::size_t evenStepOf(std::span<const localIndex> indices)
{
    const localIndex step = indices.size() < 2 ? 0 : indices[1] - indices[0];
    const auto uneven = [step](localIndex a, localIndex b) { return b - a != step; };
    return step > 0 && std::ranges::adjacent_find(indices, uneven) == indices.end() ? step : 0;
}

} // namespace

void IndexList::append(std::span<const localIndex> indices)
{
    indices_.insert(indices_.end(), indices.begin(), indices.end());
    runs_.clear();
    std::uint32_t breaks = 0;
    for (std::size_t i = 1; i < size(); ++i)
    {
        breaks += indices_[i] - 1 != indices_[i - 1] ? 1 : 0;
    }
    step_ = breaks + 1 == size() ? evenStepOf(indices_) : 0;
    if (breaks > size() / shortestMeanRun)
    {
        return;
    }
    for (auto first = indices_.begin(); first != indices_.end();)
    {
        const auto last = breaks-- == 0
                              ? indices_.end() - 1
                              : std::adjacent_find(first, indices_.end(),
                                                   [](localIndex a, localIndex b) { return b - 1 != a; });
        runs_.push_back({static_cast<std::size_t>(*first), static_cast<std::size_t>(last - first + 1)});
        first = last + 1;
    }
}

void IndexList::pack(const std::byte* values, std::size_t width, std::byte* packed, Stores stores) const
{
    if (stores == Stores::bypassing)
    {
        return isRange() ? packRunPastCache(values + runs_.front().first * width, size() * width, packed)
                         : packItemsPastCache(values, places(), width, packed);
    }
    for (const Run& run : runs_)
    {
        packRun(values + run.first * width, run.size * width, packed);
        packed += run.size * width;
    }
    if (runs_.empty())
    {
        packItems(values, places(), width, packed);
    }
}

void IndexList::unpack(const std::byte* packed, std::size_t width, std::byte* values) const
{
    for (const Run& run : runs_)
    {
        unpackRun(packed, run.size * width, values + run.first * width);
        packed += run.size * width;
    }
    if (runs_.empty())
    {
        unpackItems(packed, places(), width, values);
    }
}

void IndexList::combine(const std::byte* packed, std::size_t width, std::byte* values,
                        void (*fold)(std::byte*, Places, const std::byte*)) const
{
    for (const Run& run : runs_)
    {
        fold(values, {nullptr, run.first, run.size}, packed);
        packed += run.size * width;
    }
    if (runs_.empty())
    {
        fold(values, places(), packed);
    }
}

} // namespace halocline::detail
