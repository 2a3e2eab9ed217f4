#include <mesh/block/detail/Grading.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace halocline::block
{

Grading Grading::read(TokenStream& tokens)
{
    Grading grading;
    auto& sections = grading.sections_;
    if (tokens.peek().isNumber())
    {
        sections[0].ratio = tokens.read<double>();
    }
    else
    {
        sections.clear();
        for (const auto& [length, cells, ratio] : tokens.read<std::vector<std::array<double, 3>>>())
        {
            sections.push_back({length, cells, ratio});
        }
    }

    double length = 0;
    double cells = 0;
    for (const Section& section : sections)
    {
        if (section.lengthShare < 0 || section.cellShare < 0 || section.ratio == 0)
        {
            throw tokens.error("a grading needs a ratio other than 0, and shares that are not negative");
        }
        length += section.lengthShare;
        cells += section.cellShare;
    }
    if (length <= 0 || cells <= 0)
    {
        throw tokens.error("a multi-grading needs a section with some length and some cells");
    }
    for (Section& section : sections)
    {
        section = {section.lengthShare / length, section.cellShare / cells,
                   section.ratio < 0 ? -1 / section.ratio : section.ratio};
    }
    return grading;
}

Grading Grading::reversed() const
{
    Grading other = *this;
    std::ranges::reverse(other.sections_);
    for (Section& section : other.sections_)
    {
        section.ratio = 1 / section.ratio;
    }
    return other;
}

std::vector<int> Grading::cellsPerSection(int nCells) const
{
    std::vector<int> counts;
    counts.reserve(sections_.size());
    for (const Section& section : sections_)
    {
        counts.push_back(static_cast<int>(std::lround(section.cellShare * nCells)));
    }
    // The first of the fullest sections makes up for the rounding, as far as it can.
    const auto fullest = std::ranges::max_element(sections_, {}, &Section::cellShare) - sections_.begin();
    int excess = std::reduce(counts.begin(), counts.end()) - nCells;
    for (std::size_t section = fullest; excess != 0; section = (section + 1) % counts.size())
    {
        const int taken = std::min(excess, counts[section]);
        counts[section] -= taken;
        excess -= taken;
    }
    return counts;
}

std::vector<double> Grading::divide(int nCells) const
{
    const std::vector<int> counts = cellsPerSection(nCells);
    std::vector<double> positions{0};
    for (std::size_t section = 0; section < counts.size(); ++section)
    {
        const int count = counts[section];
        const double start = positions.back();
        const double growth = count > 1 ? std::log(sections_[section].ratio) / (count - 1) : 0;
        for (int i = 1; i <= count; ++i)
        {
            const double share = growth == 0 ? static_cast<double>(i) / count
                                             : std::expm1(growth * i) / std::expm1(growth * count);
            positions.push_back(start + sections_[section].lengthShare * share);
        }
    }
    positions.back() = 1;
    return positions;
}

} // namespace halocline::block
