#include "transientFlow.hpp"

int main(int argc, char** argv)
{
    return halocline::runSolver(
        argc, argv, {"pisoFoam", "Transient incompressible flow, laminar or turbulent, by PISO", {"U", "p"}},
        [](halocline::Simulation& run) { solveTransientFlow(run, "PISO"); });
}
