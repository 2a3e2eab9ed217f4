# Only headers: core's demangle and Locale's UTF-8 check.
find_package(Boost 1.74 REQUIRED)

set(transport
    transport/Collective.cpp transport/arrays.cpp transport/blocking.cpp transport/communicators.cpp
    transport/errors.cpp transport/failure.cpp transport/lifeCycle.cpp transport/log.cpp transport/mailbox.cpp
    transport/pool.cpp transport/ranks.cpp transport/reductions.cpp transport/requests.cpp transport/settings.cpp
    transport/streamed.cpp transport/table.cpp transport/tags.cpp transport/transfers.cpp
    shared/Board.cpp shared/Channel.cpp shared/Host.cpp shared/MemberBlocks.cpp shared/RollCall.cpp
    exchange/IndexList.cpp exchange/copies.cpp exchange/copiesPastCache.cpp exchange/flights.cpp
    exchange/packing.cpp exchange/setUp.cpp exchange/Migration.cpp exchange/items.cpp exchange/oneSided.cpp
    detail/ByteBuffer.cpp ExactSum.cpp globalIndex.cpp output.cpp streams.cpp warning.cpp
    diagnosis/activities.cpp diagnosis/seam.cpp diagnosis/leaks.cpp)
set(reports
    diagnosis/callPaths.cpp diagnosis/crashes.cpp diagnosis/fingerprints.cpp diagnosis/places.cpp
    diagnosis/stack.cpp diagnosis/throws.cpp
    diagnosis/deadlocks.cpp diagnosis/ledger.cpp diagnosis/notes.cpp diagnosis/profile.cpp diagnosis/phases.cpp diagnosis/profileFiles.cpp
    diagnosis/signatures.cpp diagnosis/stalls.cpp diagnosis/tagNames.cpp diagnosis/timerTable.cpp
    diagnosis/warnComm.cpp diagnosis/wording.cpp)
set(peers
    SharedFile.cpp launcher.cpp peers/NameServer.cpp peers/Rendezvous.cpp peers/lifeline.cpp peers/setupPeers.cpp)

halocline_add_library(Pstream
    SOURCES ${transport} ${reports} ${peers}
    PUBLIC Halocline::core
    PRIVATE MPI::MPI_C Boost::headers Threads::Threads ${CMAKE_DL_LIBS})

# All that a message passes through is one unit, so that it can be inlined from end to end.
set_target_properties(halocline_Pstream PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${transport} PROPERTIES UNITY_GROUP transport)
set_source_files_properties(${reports} PROPERTIES UNITY_GROUP reports)
set_source_files_properties(${peers} PROPERTIES UNITY_GROUP peers)
target_compile_options(halocline_Pstream PRIVATE -fno-semantic-interposition -fno-plt -ftree-vectorize
    $<$<CONFIG:Release>:-O2>)

# The refusal of another MPI's launcher names ours.
configure_file(transport/mpiexec.hpp.in ${PROJECT_BINARY_DIR}/include/Pstream/transport/mpiexec.hpp)

# Leaves out MPI's C++ bindings, here and for users of native.hpp.
target_compile_definitions(halocline_Pstream PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

# GCC comes with libbacktrace, which reads line tables. Without it, traces name functions alone.
find_library(HALOCLINE_BACKTRACE_LIBRARY libbacktrace.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
get_filename_component(backtraceFolder ${HALOCLINE_BACKTRACE_LIBRARY} DIRECTORY)
find_file(HALOCLINE_BACKTRACE_HEADER backtrace.h HINTS ${backtraceFolder}/include)
if(HALOCLINE_BACKTRACE_LIBRARY AND HALOCLINE_BACKTRACE_HEADER)
    set_source_files_properties(diagnosis/stack.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
        COMPILE_DEFINITIONS "HALOCLINE_BACKTRACE_HEADER=\"${HALOCLINE_BACKTRACE_HEADER}\"")
    target_link_libraries(halocline_Pstream PRIVATE ${HALOCLINE_BACKTRACE_LIBRARY})
    target_link_options(halocline_Pstream PRIVATE LINKER:--exclude-libs,libbacktrace.a)
else()
    message(STATUS "libbacktrace was not found: reports will name a program's functions, but not its lines")
endif()
