#pragma once

#include <Pstream/Pstream.hpp>
#include <Pstream/native.hpp>

#include <algorithm>

namespace halocline::benchmarks
{

/// The slowest rank's seconds for one call.
template<class Work>
double secondsOf(const Work& work, int calls)
{
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < calls; ++i)
    {
        work();
    }
    double seconds = (MPI_Wtime() - start) / calls;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

/// Times both in turns, and prints the medians.
template<class Ours, class Peer>
void compare(const std::string& name, const Ours& ours, const char* peerName, const Peer& peer)
{
    constexpr int turns = 201;
    constexpr double secondsATurn = 0.0002;
    secondsOf(ours, 5);
    secondsOf(peer, 5);
    const int calls = std::max(2, static_cast<int>(secondsATurn / secondsOf(peer, 20)));
    std::array<double, turns> ourTimes{};
    std::array<double, turns> peerTimes{};
    for (int turn = 0; turn < turns; ++turn)
    {
        ourTimes[turn] = secondsOf(ours, calls);
        peerTimes[turn] = secondsOf(peer, calls);
    }
    std::ranges::sort(ourTimes);
    std::ranges::sort(peerTimes);
    const double a = 1e9 * ourTimes[turns / 2];
    const double b = 1e9 * peerTimes[turns / 2];
    Info << fmt::format("{:<44} {:>10.0f} ns  {:<12} {:>10.0f} ns  {:>6.2f} times faster  {:>+9.0f} ns\n",
                        name, a, peerName, b, b / a, a - b);
}

} // namespace halocline::benchmarks
