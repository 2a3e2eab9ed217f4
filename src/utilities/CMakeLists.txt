halocline_add_library(utilities
    SOURCES
        checkMesh.cpp mapFields.cpp setFields.cpp topoSet.cpp DictionaryFile.cpp
        detail/CaseMesh.cpp detail/CellValues.cpp detail/DictionaryText.cpp detail/MappingSource.cpp
        detail/check/Findings.cpp detail/check/geometry.cpp detail/check/shapes.cpp detail/check/topology.cpp
        detail/sets/SetStore.cpp detail/sets/Shape.cpp detail/sets/shapes.cpp detail/sets/sources.cpp detail/sets/zoneSources.cpp
    PRIVATE Halocline::decomposition
    PUBLIC Halocline::mesh)
