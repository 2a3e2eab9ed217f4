halocline_add_library(turbulence
    SOURCES
        TurbulenceModel.cpp wallDistance.cpp detail/WallLaw.cpp detail/WallTree.cpp
        conditions/dissipationWallFunctions.cpp conditions/kLowReWallFunction.cpp
        conditions/nutWallFunctions.cpp conditions/turbulentInlets.cpp
        models/SpalartAllmaras.cpp models/kEpsilon.cpp models/kOmega.cpp models/kOmegaSST.cpp
    PUBLIC Halocline::finiteVolume)
