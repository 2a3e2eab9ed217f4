halocline_add_library(mesh
    SOURCES
        Geometry.cpp
        MeshFiles.cpp PatchEntry.cpp
    PUBLIC Halocline::io)
