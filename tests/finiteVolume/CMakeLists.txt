# One program serves the three layers, whose tests share their heavy headers.
halocline_add_test_program(finiteVolumeTests
    SOURCES ExplicitTest.cpp ImplicitTest.cpp SavedWorkTest.cpp ../fields/ConditionTest.cpp ../fields/NotationTest.cpp
        ../fields/StateTest.cpp ../turbulence/ModelTest.cpp mistakes.cpp
    LIBRARIES Halocline::turbulence halocline_mpiTestMain GTest::gmock)
halocline_add_test(finiteVolume COMMAND finiteVolumeTests RANKS 1 2 3 4 5)
halocline_add_test(finiteVolume.narrowRegisters COMMAND finiteVolumeTests --serial ENVIRONMENT HALOCLINE_VECTOR_BYTES=16)

halocline_add_python_test(finiteVolume.mistakes test_mistakes.py
    ENVIRONMENT HALOCLINE_CXX=${CMAKE_CXX_COMPILER}
        "HALOCLINE_INCLUDES=$<JOIN:$<TARGET_PROPERTY:finiteVolumeTests,INCLUDE_DIRECTORIES>,:>")
