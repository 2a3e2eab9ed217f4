find_path(HYPRE_INCLUDE_DIR HYPRE.h PATH_SUFFIXES hypre REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)

halocline_add_program(linearBenchmark
    SOURCES Bandwidth.cpp HyprePeer.cpp main.cpp ${PROJECT_SOURCE_DIR}/tests/linear/ModelProblem.cpp
    LIBRARIES Halocline::linear MPI::MPI_C ${HYPRE_LIBRARY})
target_include_directories(linearBenchmark PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(linearBenchmark SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
target_compile_definitions(linearBenchmark PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_compile_options(linearBenchmark PRIVATE -O2 -Wno-psabi)
