halocline_add_test_program(linearTests
    SOURCES BandSolverTest.cpp ControlsTest.cpp FallbackTest.cpp ModelProblem.cpp PressureTest.cpp
        ReproducibleTest.cpp TransportTest.cpp
    LIBRARIES Halocline::linear halocline_mpiTestMain)
halocline_add_test(linear COMMAND linearTests RANKS 1 2 3 4 7)

# The kernels for narrower vector registers.
halocline_add_test(linear.vectorBytes16 COMMAND linearTests --serial ENVIRONMENT HALOCLINE_VECTOR_BYTES=16)
