find_package(Boost 1.74 REQUIRED COMPONENTS regex)
find_package(muparser REQUIRED)
find_package(ZLIB REQUIRED)

halocline_add_library(io
    SOURCES
        Dictionary.cpp Dimensions.cpp NumberList.cpp Token.cpp TokenStream.cpp detail/Values.cpp
        detail/Arithmetic.cpp detail/Directives.cpp detail/Parser.cpp detail/Scopes.cpp
        FieldFile.cpp FoamFile.cpp detail/InputFile.cpp detail/Lexer.cpp detail/ListReader.cpp
        detail/OutputFile.cpp detail/Scanner.cpp detail/Writer.cpp StagedDirectory.cpp TimeFolders.cpp
        Arguments.cpp Time.cpp detail/Pattern.cpp detail/RunControls.cpp detail/StopSignals.cpp
    PUBLIC Halocline::Pstream
    PRIVATE Boost::regex muparser::muparser ZLIB::ZLIB ${CMAKE_DL_LIBS})

# #includeEtc finds etc/ from the library's own place, in the build tree and in an installed one.
file(RELATIVE_PATH etcFromLib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX}/etc)
target_compile_definitions(halocline_io PRIVATE HALOCLINE_ETC_FROM_LIB="${etcFromLib}")
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/etc ${PROJECT_BINARY_DIR}/etc SYMBOLIC)
endif()
