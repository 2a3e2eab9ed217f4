#pragma once

#include <finiteVolume/Simulation.hpp>

/// Transient incompressible flow, laminar or turbulent. `algorithm` is "PIMPLE", or "PISO", which has
/// one outer corrector and a fixed time step.
void solveTransientFlow(halocline::Simulation& run, const std::string& algorithm);
