halocline_add_library(linear
    SOURCES
        LinearSolver.cpp
        detail/Controls.cpp
        detail/Equation.cpp
        detail/Solver.cpp
        detail/matrix/FaceMatrix.cpp
        detail/matrix/Halo.cpp
        detail/matrix/Kernels.cpp
        detail/matrix/rowLoops.cpp
        detail/matrix/SlicedPattern.cpp
        detail/matrix/Tally.cpp
        detail/methods/biCgStabInDouble.cpp
        detail/methods/Dilu.cpp
        detail/methods/krylov.cpp
        detail/methods/Projection.cpp
        detail/methods/Recall.cpp
        detail/methods/Seesaw.cpp
        detail/methods/sweeps.cpp
        detail/multigrid/Aggregation.cpp
        detail/multigrid/CoarseSums.cpp
        detail/multigrid/Contraction.cpp
        detail/multigrid/BandSolver.cpp
        detail/multigrid/Hierarchy.cpp
        detail/multigrid/Matching.cpp
        detail/multigrid/Multigrid.cpp
        detail/multigrid/Restriction.cpp
        detail/multigrid/smoothers.cpp
    PUBLIC Halocline::Pstream Halocline::io)

# Wide vectors are passed only between functions that are inlined, so their ABI does not matter.
target_compile_options(halocline_linear PRIVATE -Wno-psabi)
