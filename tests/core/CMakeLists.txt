halocline_add_test_program(coreTests SOURCES ArrayTest.cpp LIBRARIES Halocline::core GTest::gtest_main)
halocline_add_test(core COMMAND coreTests)
