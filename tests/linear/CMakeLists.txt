halocline_add_test_program(linearTests
    SOURCES ControlsTest.cpp ModelProblem.cpp PressureTest.cpp ReproducibleTest.cpp TransportTest.cpp
    LIBRARIES Halocline::linear halocline_mpiTestMain)
halocline_add_test(linear COMMAND linearTests RANKS 1 2 3 4 7)

# The kernels for narrower vector registers.
foreach(bytes IN ITEMS 16 32)
    halocline_add_test(linear.vectorBytes${bytes} COMMAND linearTests --serial
        ENVIRONMENT HALOCLINE_VECTOR_BYTES=${bytes})
endforeach()
