#pragma once

#include <io/TokenStream.hpp>

#include <vector>

namespace halocline::block
{

/// How cells are spaced along an edge: one or more sections, each a geometric series.
class Grading
{
public:
    /// Reads a ratio, or a list of (length cells ratio).
    static Grading read(TokenStream& tokens);

    /// The same spacing, seen from the other end.
    Grading reversed() const;

    /// The nCells + 1 positions of the points, from 0 to 1.
    std::vector<double> divide(int nCells) const;

private:
    struct Section
    {
        double lengthShare;
        double cellShare;

        /// The last cell's width over the first's.
        double ratio;
    };

    std::vector<int> cellsPerSection(int nCells) const;

    std::vector<Section> sections_{{1, 1, 1}};
};

} // namespace halocline::block
