halocline_add_test_program(embeddingTests
    SOURCES RabitTest.cpp
    LIBRARIES Halocline::embedding Halocline::rabit GTest::gtest_main)
set(rankCounts 1 2 3 4 7)
if(HALOCLINE_SANITIZE)
    set(rankCounts 2)
endif()
halocline_add_test(embedding.rabit COMMAND embeddingTests --gtest_brief=1 RANKS ${rankCounts})

# Debian's MPICH has no MPI_Open_port, which peers need. The many launches are too slow under sanitizers.
if(MPI_C_LIBRARIES MATCHES "openmpi" AND NOT HALOCLINE_SANITIZE)
    halocline_add_test_program(hosts SOURCES hosts.cpp LIBRARIES Halocline::embedding Halocline::rabit MPI::MPI_C)
    halocline_add_python_test(embedding.hosts test_embedding.py)
endif()
