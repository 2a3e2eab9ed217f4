halocline_add_test_program(embeddingTests
    SOURCES RabitTest.cpp
    LIBRARIES Halocline::embedding Halocline::rabit GTest::gtest_main)
halocline_add_test(embedding.rabit COMMAND embeddingTests --gtest_brief=1 RANKS 1 2 3 4 7)

halocline_add_test_program(hosts SOURCES hosts.cpp LIBRARIES Halocline::embedding Halocline::rabit MPI::MPI_C)
halocline_add_python_test(embedding.hosts test_embedding.py)
