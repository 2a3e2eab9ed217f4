#pragma once

#include <finiteVolume/Simulation.hpp>

namespace halocline
{

/// Collective. From now on each step runs controlDict's function objects, updates
/// postProcessing/residuals.svg and shows progress on the terminal. Call it once the fields exist.
void monitor(Simulation& run);

} // namespace halocline
