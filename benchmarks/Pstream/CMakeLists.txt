find_package(Boost REQUIRED COMPONENTS mpi serialization)

halocline_add_program(PstreamBenchmark
    SOURCES PstreamBenchmark.cpp
    LIBRARIES Halocline::Pstream MPI::MPI_C Boost::mpi Boost::serialization)
