// Times a plan made from one side and PETSc's star forest in turns, on the same graphs, and prints medians.
//
//     mpirun -np 2 StarForestBenchmark [n ...]
//
// Each rank owns 2n doubles and wants n of the next rank's: a block of them, every second one, or some at
// random. Then the same goes one way, with the master wanting none.

#include "timing.hpp"

#include <petscsf.h>

#include <numeric>
#include <random>

namespace
{

using namespace halocline;
using namespace halocline::benchmarks;

void petsc(PetscErrorCode code)
{
    if (code != 0)
    {
        UPstream::fail(fmt::format("PETSc reports error {}", static_cast<int>(code)));
    }
}

class StarForest
{
public:
    StarForest(PetscLayout layout, const std::vector<PetscInt>& wanted)
    {
        petsc(PetscSFCreate(MPI_COMM_WORLD, &forest_));
        petsc(PetscSFSetGraphLayout(forest_, layout, static_cast<PetscInt>(wanted.size()), nullptr,
                                    PETSC_COPY_VALUES, wanted.data()));
        petsc(PetscSFSetUp(forest_));
    }

    StarForest(const StarForest&) = delete;
    StarForest& operator=(const StarForest&) = delete;
    ~StarForest() { PetscSFDestroy(&forest_); }

    void broadcast(const std::vector<double>& owned, std::vector<double>& ghosts) const
    {
        petsc(PetscSFBcastBegin(forest_, MPI_DOUBLE, owned.data(), ghosts.data(), MPI_REPLACE));
        petsc(PetscSFBcastEnd(forest_, MPI_DOUBLE, owned.data(), ghosts.data(), MPI_REPLACE));
    }

    void reduce(const std::vector<double>& ghosts, std::vector<double>& owned) const
    {
        petsc(PetscSFReduceBegin(forest_, MPI_DOUBLE, ghosts.data(), owned.data(), MPI_SUM));
        petsc(PetscSFReduceEnd(forest_, MPI_DOUBLE, ghosts.data(), owned.data(), MPI_SUM));
    }

private:
    PetscSF forest_ = nullptr;
};

std::vector<globalLabel> wantedOf(std::string_view pattern, int count)
{
    std::vector<globalLabel> wanted(2 * static_cast<std::size_t>(count));
    std::iota(wanted.begin(), wanted.end(),
              std::ssize(wanted) * ((UPstream::myProcNo() + 1) % UPstream::nProcs()));
    if (pattern == "strided")
    {
        std::erase_if(wanted, [](globalLabel number) { return number % 2 == 1; });
    }
    else if (pattern == "random")
    {
        std::ranges::shuffle(wanted, std::mt19937(count));
    }
    wanted.resize(count);
    return wanted;
}

/// Values that never change stay in the cache of a rank that reads them in place, as PETSc's does. A solver's
/// do change, so this first writes to each cache line of them.
template<class Exchange>
auto afterChanging(std::vector<double>& values, const Exchange& exchange)
{
    return [&]
    {
        for (std::size_t i = 0; i < values.size(); i += 64 / sizeof(double))
        {
            values[i] += 1;
        }
        exchange();
    };
}

void compareGraph(std::string_view pattern, int count, bool oneWay)
{
    const std::vector<globalLabel> wanted = wantedOf(pattern, oneWay && UPstream::master() ? 0 : count);
    const std::vector<PetscInt> peersWanted(wanted.begin(), wanted.end());
    const globalIndex numbering(2 * static_cast<globalLabel>(count));
    PetscLayout layout = nullptr;
    petsc(PetscLayoutCreateFromSizes(MPI_COMM_WORLD, 2 * count, PETSC_DECIDE, 1, &layout));
    const auto makePlan = [&] { return ExchangePlan::fetching(findOwners(numbering, wanted)); };
    const ExchangePlan plan = makePlan();
    const StarForest forest(layout, peersWanted);

    std::vector<double> owned(numbering.localSize());
    std::iota(owned.begin(), owned.end(), numbering.localStart());
    std::vector<double> peersOwned = owned;
    std::vector<double> ghosts(wanted.size());
    std::vector<double> peersGhosts(wanted.size());
    const auto broadcast = [&] { plan.exchange(owned, ghosts); };
    const auto peersBroadcast = [&] { forest.broadcast(peersOwned, peersGhosts); };
    const auto sum = [&] { plan.reverse(ghosts, owned, plusEqOp<double>()); };
    const auto peersSum = [&] { forest.reduce(peersGhosts, peersOwned); };
    broadcast();
    peersBroadcast();
    sum();
    peersSum();
    if (!std::ranges::equal(ghosts, wanted) || ghosts != peersGhosts || owned != peersOwned)
    {
        UPstream::fail("the two libraries give different values");
    }

    const auto name = [&](std::string_view what)
    { return fmt::format("{} of {}, {}{}", what, count, pattern, oneWay ? ", one way" : ""); };
    compare(name("broadcast"), broadcast, "PETSc", peersBroadcast);
    compare(name("reduce"), sum, "PETSc", peersSum);
    compare(name("fresh broadcast"), afterChanging(owned, broadcast), "PETSc",
            afterChanging(peersOwned, peersBroadcast));
    compare(name("fresh reduce"), afterChanging(ghosts, sum), "PETSc", afterChanging(peersGhosts, peersSum));
    compare(name("set-up"), makePlan, "PETSc", [&] { const StarForest made(layout, peersWanted); });
    petsc(PetscLayoutDestroy(&layout));
}

} // namespace

int main(int argc, char** argv)
{
    const ParallelRun run(argc, argv);
    petsc(PetscInitialize(&argc, &argv, nullptr, nullptr));
    std::vector<int> counts{100, 1000, 10000, 100000};
    if (argc > 1)
    {
        counts.resize(argc - 1);
        std::transform(argv + 1, argv + argc, counts.begin(),
                       [](const char* text) { return std::stoi(text); });
    }
    for (const bool oneWay : {false, true})
    {
        for (const std::string_view pattern : {"random", "strided", "block"})
        {
            for (const int count : counts)
            {
                compareGraph(pattern, count, oneWay);
            }
        }
    }
    petsc(PetscFinalize());
}
