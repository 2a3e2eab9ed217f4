#include <io/detail/Usage.hpp>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace halocline::detail
{
namespace
{

/// No key is this long, and the comparison is quadratic.
constexpr std::size_t longestCompared = 100;

/// The fewest wrong, missing, added or swapped letters between the words, whatever their case.
std::size_t editDistance(std::string_view a, std::string_view b)
{
    if (std::max(a.size(), b.size()) > longestCompared)
    {
        return longestCompared;
    }
    const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
    std::array<std::array<std::size_t, longestCompared + 1>, 3> rows{};
    std::iota(rows[0].begin(), rows[0].end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i)
    {
        auto& row = rows[i % 3];
        const auto& last = rows[(i - 1) % 3];
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j)
        {
            row[j] =
                std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
            {
                row[j] = std::min(row[j], rows[(i - 2) % 3][j - 2] + 1);
            }
        }
    }
    return rows[a.size() % 3][b.size()];
}

} // namespace

bool nearlyEqual(std::string_view a, std::string_view b)
{
    return editDistance(a, b) <= (std::min(a.size(), b.size()) >= 4 ? 1 : 0);
}

void Usage::suggest(std::string_view key, std::string_view wanted)
{
    // Solvers look for optional keys in every step, so the lengths are asked first.
    const std::size_t longer = std::max(key.size(), wanted.size());
    const std::size_t most = std::min<std::size_t>(longer / 4, 3);
    if (longer - std::min(key.size(), wanted.size()) > most)
    {
        return;
    }
    if (const std::size_t distance = editDistance(key, wanted); distance <= most)
    {
        const std::lock_guard lock(mutex_);
        if (suggestion_.empty() || distance < editDistance(key, suggestion_))
        {
            suggestion_ = wanted;
        }
    }
}

std::string Usage::suggestion() const
{
    const std::lock_guard lock(mutex_);
    return suggestion_;
}

} // namespace halocline::detail
