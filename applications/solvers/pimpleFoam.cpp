#include "transientFlow.hpp"

int main(int argc, char** argv)
{
    return halocline::runSolver(
        argc, argv,
        {"pimpleFoam", "Transient incompressible flow, laminar or turbulent, by PIMPLE", {"U", "p"}},
        [](halocline::Simulation& run) { solveTransientFlow(run, "PIMPLE"); });
}
