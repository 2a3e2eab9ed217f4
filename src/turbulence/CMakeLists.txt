find_package(Boost 1.74 REQUIRED)

halocline_add_library(turbulence
    SOURCES
        TurbulenceModel.cpp WallLaw.cpp wallDistance.cpp wallFunctions.cpp wallYPlus.cpp
        detail/WallsAtPoints.cpp detail/cyclicMoves.cpp detail/wallTriangles.cpp
        conditions/atmosphericInlets.cpp conditions/atmosphericWalls.cpp conditions/fixedShearStress.cpp
        conditions/dissipationWallFunctions.cpp conditions/kLowReWallFunction.cpp
        conditions/nutWallFunctions.cpp conditions/turbulentInlets.cpp
        models/SpalartAllmaras.cpp models/kEpsilon.cpp models/kOmega.cpp models/kOmegaSST.cpp
        models/kOmegaSSTLM.cpp
        LES/LESModel.cpp LES/algebraicModels.cpp LES/dynamicKEqn.cpp LES/kEqn.cpp LES/detachedEddyModels.cpp
        LES/geometricDeltas.cpp LES/wallDeltas.cpp detail/NearestWalls.cpp
    PUBLIC Halocline::finiteVolume
    PRIVATE Boost::headers)

# Lets the compiler work out both sides of a choice, so that kernels vectorise. No value changes.
target_compile_options(halocline_turbulence PRIVATE -fno-trapping-math)
