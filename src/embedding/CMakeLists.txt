find_package(Boost 1.74 REQUIRED)

halocline_add_library(embedding
    SOURCES Job.cpp bootstrap.cpp detail/CheckpointFile.cpp detail/CheckpointFolder.cpp
    PUBLIC Halocline::Pstream
    PRIVATE Boost::headers)

# Its users write C, and need neither a C++ compiler nor the headers that ours include.
halocline_add_library(rabit SOURCES rabit/c_api.cpp PRIVATE Halocline::embedding)
set_property(TARGET halocline_rabit PROPERTY INTERFACE_COMPILE_FEATURES)
target_include_directories(halocline_rabit PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
