#pragma once

#include <Pstream/detail/Places.hpp>
#include <Pstream/shared/StoreChoice.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace halocline::detail
{

/// Places in an array, and copies between them and packed bytes.
class IndexList
{
public:
    void append(std::span<const localIndex> indices);

    [[nodiscard]] std::span<const localIndex> indices() const { return indices_; }
    [[nodiscard]] std::size_t size() const { return indices_.size(); }

    /// Whether the places are consecutive, and there are some.
    [[nodiscard]] bool isRange() const { return runs_.size() == 1; }

    void pack(const std::byte* values, std::size_t width, std::byte* packed, Stores stores) const;
    void unpack(const std::byte* packed, std::size_t width, std::byte* values) const;

    /// Hands the places to `fold`, in runs if it has them.
    void combine(const std::byte* packed, std::size_t width, std::byte* values,
                 void (*fold)(std::byte*, Places, const std::byte*)) const;

private:
    struct Run
    {
        std::size_t first;
        std::size_t size;
    };

    [[nodiscard]] Places places() const { return {indices_.data(), 0, size(), step_}; }

    std::vector<localIndex> indices_;
    std::size_t step_ = 0;

    /// The same places as runs of consecutive ones, if these are long enough to be worth a memcpy each.
    std::vector<Run> runs_;
};

} // namespace halocline::detail
