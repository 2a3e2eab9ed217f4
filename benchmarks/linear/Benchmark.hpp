#pragma once

#include <linear/ModelProblem.hpp>

#include <algorithm>
#include <chrono>

namespace halocline::benchmark
{

/// The seconds until all ranks have done the work. Collective.
template<class Work>
double timeOf(Work work)
{
    UPstream::barrier();
    const auto start = std::chrono::steady_clock::now();
    work();
    UPstream::barrier();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

/// Prints each main kernel's share of the triad bandwidth, on meshes of about n^3 cells. Collective.
void reportBandwidth(int n);

/// hypre's PCG with BoomerAMG, for a symmetric system with a positive diagonal, cut into slabs.
class HyprePeer
{
public:
    struct Setting
    {
        const char* name;
        int aggressiveLevels;
        int relaxation;
        double strongThreshold;
    };

    static const std::vector<Setting>& settings();

    HyprePeer(const model::System& system, const Setting& setting);
    HyprePeer(const HyprePeer&) = delete;
    HyprePeer& operator=(const HyprePeer&) = delete;
    ~HyprePeer();

    double setUpSeconds() const { return setUpSeconds_; }

    /// Iterates from zero, and returns the seconds taken.
    double solve(int nIterations);

    Array<scalar> solution() const;

private:
    struct Handles;
    std::unique_ptr<Handles> handles_;
    const model::Part& part_;
    double setUpSeconds_ = 0;
};

} // namespace halocline::benchmark
