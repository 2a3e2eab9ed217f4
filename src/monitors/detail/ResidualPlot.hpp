#pragma once

#include <finiteVolume/FvSolution.hpp>

namespace halocline::detail
{

/// The first initial residual of each step and component, as an SVG picture of bounded size.
class ResidualPlot
{
public:
    void record(double time, const FvSolution& solution);

    /// Replaces the file in one step, so that a viewer never sees half of it.
    void save(const std::filesystem::path& file) const;

private:
    struct Point
    {
        double time;
        double exponent;
    };

    struct Curve
    {
        /// One for every `stride` steps, and then the newest.
        std::vector<Point> points;
        std::int64_t stride = 1;
        std::int64_t nSteps = 0;

        void add(Point point);
    };

    std::string picture() const;

    std::map<std::string, Curve> curves_;
};

} // namespace halocline::detail
