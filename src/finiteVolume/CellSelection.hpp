#pragma once

#include <fields/reductions.hpp>

#include <functional>
#include <optional>

namespace halocline
{

/// The cells that an entry selects: all, or those of zones, a set, points or shapes. They are the same on any
/// partition.
class CellSelection
{
public:
    /// Collective. Reads `selectionMode`, or openfoam.org's `select`, and what goes with it.
    CellSelection(const FvMesh& mesh, const Dictionary& settings);

    /// This rank's cells, in rising order. Not collective.
    std::span<const localIndex> cells() const { return cells_; }

    /// Their volume on all ranks. Not collective.
    scalar volume() const { return volume_; }

    /// Whether the entry asks for the whole mesh. Not collective.
    bool isAll() const { return all_; }

    /// Collective. Lets shapes that move follow the time.
    void update();

    /// Collective. The mean of `valueOf(cell)` by volume, and zero if no cell is selected.
    template<class T, class ValueOf>
    T mean(const ValueOf& valueOf) const
    {
        Array<T> amounts(cells_.size());
        std::ranges::transform(cells_, amounts.begin(),
                               [&](localIndex cell) -> T { return mesh_.V()[cell] * valueOf(cell); });
        return gSum(amounts, mesh_.comm()) / (volume_ > 0 ? volume_ : 1);
    }

private:
    void take(const std::vector<std::uint8_t>& selected);

    const FvMesh& mesh_;

    /// Gives nothing if the time has not moved.
    std::function<std::optional<std::vector<std::uint8_t>>()> moving_;
    std::vector<localIndex> cells_;
    scalar volume_ = 0;
    bool all_ = false;
};

} // namespace halocline
