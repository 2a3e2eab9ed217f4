halocline_add_test_program(ioTests
    SOURCES DictionaryTest.cpp FilesTest.cpp MeshFilesTest.cpp TimeTest.cpp
    LIBRARIES Halocline::mesh GTest::gtest_main)
halocline_add_test(io.files COMMAND ioTests)

halocline_add_test_program(counter SOURCES counter.cpp LIBRARIES Halocline::mesh)
halocline_add_python_test(io.runs test_runs.py)

# docs/case-files.md says how to run it.
option(HALOCLINE_FUZZ "Build the libFuzzer target for case files, which needs Clang" OFF)
if(HALOCLINE_FUZZ)
    target_compile_options(halocline_io PRIVATE -fsanitize=fuzzer-no-link)
    halocline_add_test_program(fuzzCaseFiles SOURCES fuzzCaseFiles.cpp LIBRARIES Halocline::io)
    target_link_options(fuzzCaseFiles PRIVATE -fsanitize=fuzzer)
endif()
