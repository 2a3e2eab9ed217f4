find_path(SCOTCH_INCLUDE_DIR scotch.h PATH_SUFFIXES scotch REQUIRED)
find_library(SCOTCH_LIBRARY scotch REQUIRED)
find_library(SCOTCH_ERROR_LIBRARY scotcherr REQUIRED)

# Scotch's own libscotchmetis has the same functions as METIS, and must not stand in for it.
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)

halocline_add_library(decomposition
    SOURCES
        MemoryStore.cpp openCase.cpp utilities.cpp
        detail/cases/CaseSource.cpp detail/cases/PartsSource.cpp detail/cases/ProcessorUpdate.cpp
        detail/cases/transfer.cpp detail/cases/CarriedSets.cpp openSource.cpp
        detail/fields/FieldSlice.cpp detail/fields/FieldValues.cpp detail/fields/PatchLists.cpp
        detail/fields/joinField.cpp
        detail/partition/CellGraph.cpp detail/partition/Constraints.cpp detail/partition/Recipe.cpp
        detail/partition/geometricMethods.cpp detail/partition/graphMethods.cpp detail/partition/partition.cpp
        detail/parts/MeshSplitter.cpp detail/parts/PartMap.cpp detail/parts/joinMesh.cpp detail/parts/numberParts.cpp
        detail/slices/MeshSlice.cpp detail/slices/Numbering.cpp detail/slices/Route.cpp detail/slices/runEach.cpp
    PUBLIC Halocline::mesh Halocline::Pstream
    PRIVATE Threads::Threads ${SCOTCH_LIBRARY} ${SCOTCH_ERROR_LIBRARY} ${METIS_LIBRARY})
target_include_directories(halocline_decomposition SYSTEM PRIVATE ${SCOTCH_INCLUDE_DIR} ${METIS_INCLUDE_DIR})

# It must be built for the same MPI as Halocline.
option(HALOCLINE_PTSCOTCH "Partition large meshes in parallel with PT-Scotch, if it is found" ON)
find_file(PTSCOTCH_HEADER ptscotch.h HINTS ${SCOTCH_INCLUDE_DIR} NO_DEFAULT_PATH)
find_library(PTSCOTCH_LIBRARY ptscotch)
if(HALOCLINE_PTSCOTCH AND PTSCOTCH_HEADER AND PTSCOTCH_LIBRARY)
    target_sources(halocline_decomposition PRIVATE detail/partition/ptScotchMethod.cpp)
    target_compile_definitions(halocline_decomposition PRIVATE HALOCLINE_PTSCOTCH)
    target_link_libraries(halocline_decomposition PRIVATE ${PTSCOTCH_LIBRARY} MPI::MPI_C)
else()
    message(STATUS "Without PT-Scotch, parallel runs partition large whole cases along a Hilbert curve")
endif()
