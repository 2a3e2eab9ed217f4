#pragma once

#include <linear/detail/matrix/MatrixRows.hpp>

// In a block that has not been renumbered, consecutive rows are neighbours. A sweep that took a slice's rows
// at once would be Jacobi's along those lines, so each row's step is passed on to the next.
namespace halocline::linear
{

/// Moves each lane `Steps` further in the sweep's direction, and brings in `filling`.
template<Direction Towards, int Steps, class L>
auto shifted(const typename L::Pack& pack, float filling)
{
    constexpr auto source = [](int lane)
    {
        const int from = lane - static_cast<int>(Towards) * Steps;
        return from >= 0 && from < L::width ? from : L::width + lane;
    };
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>)
    {
        return __builtin_shufflevector(pack, typename L::Pack{} + filling, source(Lane)...);
    }(std::make_integer_sequence<int, L::width>());
}

/// Each row's coupling to the row that the sweep takes just before it, or zero.
template<Direction Towards, class L>
auto couplingsToPrevious(L lanes, const MatrixRows<float>& rows, localIndex row)
{
    using Integers = typename L::template As<localIndex>;
    const localIndex previous = row - static_cast<int>(Towards);
    typename L::Pack result = {};
    rows.pattern.forEntries(
        lanes, row,
        [&]<class Columns>(auto position, Columns columns)
        {
            if constexpr (std::is_same_v<Columns, BandColumns<L>>)
            {
                result += columns.first == previous ? L::load(rows.values + position) : typename L::Pack{};
            }
            else
            {
                const auto matches = Integers::generate([=](int lane) { return columns[lane]; }) ==
                                     Integers::generate([](int lane) { return lane; }) + previous;
                result += reinterpret_cast<typename L::Pack>(
                    reinterpret_cast<typename Integers::Pack>(L::load(rows.values + position)) & matches);
            }
        });
    return result;
}

/// Adds to each step its share of the finished step before it, by a scan (Hillis and Steele 1986). `earlier`
/// is the last step of the slice before, and comes in last so that slices hardly wait for each other.
template<Direction Towards, class L, int Reach = 1>
auto passedOn(const typename L::Pack& steps, const typename L::Pack& shares, float earlier)
{
    if constexpr (Reach >= L::width)
    {
        return steps + shares * earlier;
    }
    else
    {
        return passedOn<Towards, L, 2 * Reach>(steps + shares * shifted<Towards, Reach, L>(steps, 0),
                                               shares * shifted<Towards, Reach, L>(shares, 1), earlier);
    }
}

/// A Gauss-Seidel sweep of N vectors, with the ghosts as they are.
template<Direction Towards, std::size_t N>
void sweepLines(const Matrix& matrix, const std::array<float*, N>& rowSums, const std::array<float*, N>& b,
                const std::array<float*, N>& x)
{
    constexpr bool forward = Towards == Direction::forward;
    simd::dispatch(
        [=, rows = rowsOf(matrix, Towards), n = matrix.pattern->nPaddedRows()](auto bytes)
        {
            using L = simd::Lanes<float, bytes / sizeof(float)>;

            // A slice is stored only after the next has read across its end, which would wait for the store.
            localIndex heldRow = forward ? 0 : n - L::width;
            typename L::Pack held[N];
            float lastSteps[N] = {};
            forComponents<N>([&](int c) { held[c] = L::load(x[c] + heldRow); });
            const auto release = [&] { forComponents<N>([&](int c) { L::store(x[c] + heldRow, held[c]); }); };
            for (localIndex done = 0; done < n; done += L::width)
            {
                const localIndex row = forward ? done : n - L::width - done;
                if (rows.pattern.slices[row / sliceRows].reachesAcross)
                {
                    // Only the step along the line is passed on, and the other neighbours need the new values
                    // too.
                    release();
                    std::ranges::fill(lastSteps, 0);
                }
                const auto products = rows.times(L(), row, rowSums, x);
                const auto couplings = couplingsToPrevious<Towards>(L(), rows, row);
                forComponents<N>(
                    [&](int c)
                    {
                        const auto inverse = 1 / (L::load(rowSums[c] + row) - products.offDiagonal);
                        const auto steps =
                            passedOn<Towards, L>((L::load(b[c] + row) - products.sum[c]) * inverse,
                                                 -couplings * inverse, lastSteps[c]);
                        lastSteps[c] = steps[forward ? L::width - 1 : 0];
                        L::store(x[c] + heldRow, std::exchange(held[c], products.own[c] + steps));
                    });
                heldRow = row;
            }
            release();
        });
}

} // namespace halocline::linear
