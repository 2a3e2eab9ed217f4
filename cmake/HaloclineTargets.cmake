# How Halocline's libraries and programs are declared.

# The libraries and programs, without the tests.
add_custom_target(haloclineProduct)

function(halocline_set_options target)
    set_target_properties(${target} PROPERTIES
        CXX_EXTENSIONS OFF
        # Eigen and Boost cost more to parse than most of our files, so files share a unit.
        UNITY_BUILD ${HALOCLINE_UNITY}
        UNITY_BUILD_BATCH_SIZE 10
        VISIBILITY_INLINES_HIDDEN ON
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    # No fused multiply-add unless written out: a value must not depend on which loop computed it.
    target_compile_options(${target} PRIVATE -Wall -Wextra -ffp-contract=off -fno-math-errno
        $<$<BOOL:${HALOCLINE_WERROR}>:-Werror>)
    if(HALOCLINE_SANITIZE)
        target_compile_options(${target} PRIVATE -fsanitize=${HALOCLINE_SANITIZE} -fno-sanitize-recover=all)
        target_link_options(${target} PRIVATE -fsanitize=${HALOCLINE_SANITIZE})
    endif()
endfunction()

# halocline_add_library(name SOURCES file... [PUBLIC dependency...] [PRIVATE dependency...])
# Makes the target halocline_<name>, also known as Halocline::<name>.
function(halocline_add_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
    set(target halocline_${name})
    add_library(${target} SHARED ${arg_SOURCES})
    add_library(Halocline::${name} ALIAS ${target})
    halocline_set_options(${target})
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${name}
        VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    target_compile_features(${target} PUBLIC cxx_std_20)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
    target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    set_property(GLOBAL APPEND PROPERTY haloclineLibraries ${name})
    add_dependencies(haloclineProduct ${target})
endfunction()

# For a program or a part of one: line tables too, so that reports and profiles can name its lines.
function(halocline_set_program_options target)
    halocline_set_options(${target})
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug,RelWithDebInfo>>:-g1>)
endfunction()

# halocline_add_program(name SOURCES file... LIBRARIES dependency...)
function(halocline_add_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${arg_SOURCES})
    halocline_set_program_options(${name})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
    add_dependencies(haloclineProduct ${name})
    if(CMAKE_CURRENT_SOURCE_DIR MATCHES "/applications(/|$)")
        set_property(GLOBAL APPEND PROPERTY haloclinePrograms ${name})
    endif()
endfunction()
