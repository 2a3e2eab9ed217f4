halocline_add_library(mesh
    SOURCES
        Geometry.cpp
        CaseStore.cpp FolderStore.cpp MeshFiles.cpp PatchEntry.cpp
    PUBLIC Halocline::io)
