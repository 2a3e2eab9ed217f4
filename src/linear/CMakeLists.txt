halocline_add_library(linear
    SOURCES
        LinearSolver.cpp
        detail/Aggregation.cpp
        detail/Contraction.cpp
        detail/Controls.cpp
        detail/DenseSolver.cpp
        detail/Dilu.cpp
        detail/Equation.cpp
        detail/FaceMatrix.cpp
        detail/Halo.cpp
        detail/Iterations.cpp
        detail/Kernels.cpp
        detail/Matching.cpp
        detail/Multigrid.cpp
        detail/Projection.cpp
        detail/Restriction.cpp
        detail/Simd.cpp
        detail/SlicedPattern.cpp
        detail/Solver.cpp
        detail/Tally.cpp
    PUBLIC Halocline::Pstream Halocline::io)

# Wide vectors are passed only between functions that are inlined, so their ABI does not matter.
target_compile_options(halocline_linear PRIVATE -Wno-psabi)
