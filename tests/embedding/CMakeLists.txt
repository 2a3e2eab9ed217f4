halocline_add_test_program(embeddingTests
    SOURCES RabitTest.cpp
    LIBRARIES Halocline::embedding Halocline::rabit GTest::gtest_main)
set(rankCounts 1 2 3 4 7)
if(HALOCLINE_SANITIZE)
    set(rankCounts 2)
endif()
# MPI ends at exit here, and only whole stack traces then let a sanitizer tell Open MPI's leaks from ours.
halocline_add_test(embedding.rabit COMMAND embeddingTests --gtest_brief=1 RANKS ${rankCounts}
    ENVIRONMENT ASAN_OPTIONS=fast_unwind_on_malloc=0)

# Debian's MPICH has no MPI_Open_port, which peers need. The many launches are too slow under sanitizers.
if(MPI_C_LIBRARIES MATCHES "openmpi" AND NOT HALOCLINE_SANITIZE)
    halocline_add_test_program(hosts SOURCES hosts.cpp LIBRARIES Halocline::embedding Halocline::rabit MPI::MPI_C)
    halocline_add_python_test(embedding.hosts test_embedding.py)
endif()
