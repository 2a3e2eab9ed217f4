halocline_add_test_program(PstreamTests
    SOURCES CheckerTest.cpp CollectiveTest.cpp CommunicatorTest.cpp ExactSumTest.cpp ExchangePlanTest.cpp
        LongExchangeTest.cpp MessageTest.cpp MigrationTest.cpp NotationTest.cpp ReduceTest.cpp StreamTest.cpp
        allocations.cpp
    LIBRARIES halocline_mpiTestMain MPI::MPI_C)

# A warning here is a false alarm, or a leak.
function(pstream_test name)
    halocline_add_test(Pstream.${name} ${ARGN})
    get_directory_property(tests TESTS)
    list(FILTER tests INCLUDE REGEX "^Pstream\\.${name}")
    # Not the launcher's "plm:rsh: Warning: ", which a harmless race prints.
    set_tests_properties(${tests} PROPERTIES FAIL_REGULAR_EXPRESSION "^Warning: ;[^:].Warning: ")
endfunction()

pstream_test(serial COMMAND PstreamTests --serial ENVIRONMENT ASAN_OPTIONS=detect_leaks=1)
pstream_test(shared COMMAND PstreamTests RANKS 1 2 3 4 7)
pstream_test(mpi COMMAND PstreamTests RANKS 2 3 4 7 ENVIRONMENT HALOCLINE_TRANSPORT=mpi)
pstream_test(checked COMMAND PstreamTests RANKS 2 4 ENVIRONMENT HALOCLINE_CHECK=1)
pstream_test(checkedMpi COMMAND PstreamTests RANKS 3 ENVIRONMENT HALOCLINE_CHECK=1 HALOCLINE_TRANSPORT=mpi)
pstream_test(serialized COMMAND PstreamTests RANKS 2 ENVIRONMENT HALOCLINE_MPI_THREAD=serialized)
pstream_test(narrowRegisters COMMAND PstreamTests --gtest_filter=LongExchanges.* RANKS 2 3
    ENVIRONMENT HALOCLINE_VECTOR_BYTES=16)
# Takes the paths for sizes over 2 GiB, and those for a window that is full.
pstream_test(cramped COMMAND PstreamTests RANKS 3
    ENVIRONMENT HALOCLINE_CHUNK_BYTES=1001 HALOCLINE_SHARED_BYTES=70000 MPI_BUFFER_SIZE=0)

if(MPI_C_LIBRARIES MATCHES "openmpi")
    set(twoHosts ${PROJECT_SOURCE_DIR}/tests/support/twoHosts.sh)
    pstream_test(twoHosts.shared COMMAND ${twoHosts} $<TARGET_FILE:PstreamTests>)
    pstream_test(twoHosts.mpi COMMAND ${twoHosts} $<TARGET_FILE:PstreamTests> ENVIRONMENT HALOCLINE_TRANSPORT=mpi)
endif()

halocline_add_test_program(PstreamPrograms
    SOURCES programs/main.cpp programs/mistakes.cpp programs/scenarios.cpp
    LIBRARIES Halocline::Pstream MPI::MPI_C)
target_compile_options(PstreamPrograms PRIVATE -g1)
halocline_add_python_test(Pstream.mistakes test_mistakes.py TIMEOUT 400)
halocline_add_python_test(Pstream.runs test_runs.py TIMEOUT 400)
halocline_add_python_test(Pstream.realSize test_slow.py TIMEOUT 600 LABELS slow)

set(guide ${PROJECT_SOURCE_DIR}/docs/pstream.md)
add_custom_command(OUTPUT guide.cpp
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/guide_program.py ${guide} guide.cpp
    DEPENDS guide_program.py ${guide})
halocline_add_test_program(PstreamGuide SOURCES ${CMAKE_CURRENT_BINARY_DIR}/guide.cpp LIBRARIES Halocline::Pstream)
pstream_test(guide COMMAND PstreamGuide RANKS 1 3 ENVIRONMENT HALOCLINE_CHECK=1)
