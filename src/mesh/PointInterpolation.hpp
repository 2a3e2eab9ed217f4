#pragma once

#include <Pstream/Activity.hpp>
#include <mesh/GhostedMesh.hpp>
#include <mesh/detail/turned.hpp>

namespace halocline
{

/// Interpolates from cells to points by inverse distance, as OpenFOAM's volPointInterpolation does. A point
/// on the boundary takes the values of the faces around it. On a reproducible mesh the result has the same
/// bits on any partition.
///
///     const Array<scalar> atPoints = PointInterpolation(mesh).interpolate(T.values());
class PointInterpolation
{
public:
    /// Collective.
    explicit PointInterpolation(const GhostedMesh& mesh, Location where = Location::current());

    /// Collective. Interpolates to positions in owned cells instead, as CellPointWeights does. It keeps and
    /// exchanges only what these need, so a few probes cost next to nothing at each step.
    PointInterpolation(const GhostedMesh& mesh, std::span<const localIndex> cells,
                       std::span<const vector> positions, Location where = Location::current());

    /// Collective. A value for each of mesh.points(), or for each position, from one for each slot. Ghosts
    /// are not read.
    template<detail::Block Slots, class T = detail::ElementOf<Slots>>
    [[nodiscard]] Array<T> interpolate(const Slots& slots, Location where = Location::current()) const
    {
        const Activity activity("PointInterpolation::interpolate");
        requireSlots(slots.size(), where);
        const std::vector<T> fetched = plan_.fetch(slots, where);
        Array<T> values(terms_.size());
        for (localIndex point = 0; point < terms_.size(); ++point)
        {
            T sum = zero<T>();
            for (const Term& term : terms_[point])
            {
                const T& value = term.source < nSlots_ ? slots[term.source] : fetched[term.source - nSlots_];
                sum += term.weight *
                       (term.rotation < 0 ? value : detail::turned(rotations_[term.rotation], value));
            }
            values[point] = sum;
        }
        return values;
    }

private:
    struct Term
    {
        /// A slot or, from nSlots_ on, a fetched value.
        localIndex source;
        localIndex rotation;
        scalar weight;
    };

    /// Collective. Returns where the values to be fetched live.
    std::vector<RemoteIndex> weighPoints(const GhostedMesh& mesh, Location where);
    void requireSlots(std::size_t size, Location where) const;

    localIndex nSlots_;
    RowList<Term> terms_;
    std::vector<tensor> rotations_;
    ExchangePlan plan_;
};

/// Linear interpolation at one position, between a cell's centre and three corners of one of its faces:
/// OpenFOAM's `cellPoint`. It is continuous from cell to cell. Nothing here is collective.
class CellPointWeights
{
public:
    /// The position lies in the owned cell `cell`, or near it.
    CellPointWeights(const GhostedMesh& mesh, localIndex cell, const vector& position);

    /// The value at the position, from those of the cells and those that PointInterpolation gives.
    template<detail::Block Cells, detail::Block Points, class T = detail::ElementOf<Points>>
    [[nodiscard]] T operator()(const Cells& cellValues, const Points& pointValues) const
    {
        return weights_[3] * cellValues[cell_] + weights_[0] * pointValues[points_[0]] +
               weights_[1] * pointValues[points_[1]] + weights_[2] * pointValues[points_[2]];
    }

private:
    friend class PointInterpolation;

    localIndex cell_;
    std::array<localIndex, 3> points_{};

    /// The cell's is the last.
    std::array<scalar, 4> weights_{0, 0, 0, 1};
};

} // namespace halocline
