halocline_add_library(finiteVolume
    SOURCES
        FvSchemes.cpp FvSolution.cpp FvSolutionTensors.cpp Simulation.cpp SolutionControl.cpp
        detail/caseChecks.cpp detail/fieldNames.cpp runSolver.cpp
        PressureCorrector.cpp TransportModel.cpp flowReports.cpp pressureSteps.cpp
        Diffusivity.cpp detail/Divergence.cpp kernels.cpp sharedGrad.cpp
        detail/FaceLookahead.cpp detail/GradientStencil.cpp detail/SideSlices.cpp
        matrix/Terms.cpp matrix/assembly.cpp matrix/operations.cpp matrix/solving.cpp
        operators/fvcCells.cpp operators/fvcFaces.cpp operators/fvcTime.cpp operators/fvm.cpp
        operators/viscousStress.cpp
        schemes/cellLimitedGrad.cpp schemes/ddt.cpp schemes/gaussGrad.cpp schemes/leastSquaresGrad.cpp
        schemes/limited.cpp schemes/snGrad.cpp schemes/upwinded.cpp
        schemes/CrankNicolson.cpp schemes/central.cpp schemes/limitedGrads.cpp schemes/limiters.cpp
        schemes/localEuler.cpp
        detail/shapes.cpp sources/CellSelection.cpp sources/MRFZones.cpp sources/fvOptions.cpp
        sources/actuationDisk.cpp sources/atmCoriolis.cpp sources/fixedValueConstraint.cpp sources/limits.cpp
        sources/meanVelocityForce.cpp sources/porosity.cpp sources/semiImplicitSource.cpp
        nonNewtonianFluids.cpp operators/smooth.cpp
        conditions/advective.cpp conditions/porousBafflePressure.cpp
    PUBLIC Halocline::fields Halocline::linear
    PRIVATE Halocline::decomposition ${CMAKE_DL_LIBS})

# Lets the compiler work out both sides of a choice, so that kernels vectorise. No value changes.
target_compile_options(halocline_finiteVolume PRIVATE -fno-trapping-math)

# Wide vectors are passed only between functions that are inlined, so their ABI does not matter.
target_compile_options(halocline_finiteVolume PRIVATE -Wno-psabi)
