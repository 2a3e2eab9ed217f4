#pragma once

#include <linear/LinearSolver.hpp>
#include <linear/detail/matrix/Kernels.hpp>

namespace halocline::linear
{

/// Says which of the caller's coefficients an entry of the sliced matrix is.
class EntryOrigin
{
public:
    enum Side : std::uint8_t
    {
        upper,
        lower,
        padding
    };

    static constexpr std::size_t maxFaces = std::size_t{1} << 29;

    EntryOrigin() = default;
    EntryOrigin(std::size_t face, Side side) : code_(static_cast<std::uint32_t>(face << 2 | side)) {}

    std::uint32_t face() const { return code_ >> 2; }
    Side side() const { return static_cast<Side>(code_ & 3); }

private:
    std::uint32_t code_;
};

/// In a structured block the faces of a slot are evenly spaced, and need not be looked up one by one.
struct OriginRun
{
    EntryOrigin first;

    /// Zero if the slot is no such run.
    localIndex stride;
};

/// The sliced form of a matrix that the caller holds by faces. The values belong to the latest solve.
class FaceMatrix
{
public:
    /// Collective.
    explicit FaceMatrix(const MatrixGraph& faces);

    const MatrixGraph& faces() const { return faces_; }
    const SlicedPattern& pattern() const { return pattern_; }
    const EntryOrigin* origins() const { return origins_.data(); }

    /// One for each slot, or null if few slots are runs.
    const OriginRun* runs() const { return runs_.empty() ? nullptr : runs_.data(); }

    Array<float>& values() { return values_; }
    Matrix matrix() const { return {&pattern_, values_.data()}; }

    /// The id of a row or of a ghost column.
    globalLabel idOf(localIndex column) const
    {
        return faces_
            .globalRows[column < faces_.nRows ? column : column - pattern_.nPaddedRows() + faces_.nRows];
    }

    /// The graph whose weights are the mean of |upper| and |lower|, times |scale|. It has no positions yet.
    Graph weightedGraph(std::span<const scalar> upper, std::span<const scalar> lower, double scale) const;

    /// The position of each entry of a weighted graph.
    Array<localIndex> entryPositions() const;

    /// The values need to exist only during a solve. allocateValues leaves them undefined.
    void allocateValues();
    void dropValues() { values_ = Array<float>(); }

    /// Writes `scale` times the coefficient, or zero, for each position. T is float or double.
    template<class T>
    void gatherValues(std::span<const scalar> upper, std::span<const scalar> lower, double scale,
                      T* values) const;

private:
    /// Calls `visit(row, column, position, origin)` for each entry, row by row.
    template<class Visit>
    void forEntries(Visit visit) const;

    MatrixGraph faces_;
    std::vector<RemoteIndex> ghosts_;
    SlicedPattern pattern_;
    Array<EntryOrigin> origins_;
    Array<OriginRun> runs_;
    Array<float> values_;
    std::size_t nEntries_ = 0;
};

} // namespace halocline::linear
