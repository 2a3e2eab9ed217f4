find_package(Boost 1.74 REQUIRED)

halocline_add_library(mesh
    SOURCES
        Geometry.cpp GhostedMesh.cpp detail/Coupling.cpp detail/Locality.cpp detail/Measurer.cpp
        detail/StoredShape.cpp PatchKind.cpp lookUps.cpp
        detail/Interface.cpp detail/InterfaceOverlap.cpp detail/polygonOverlap.cpp detail/wedgeRotation.cpp
        CellOverlap.cpp PointInterpolation.cpp PointLocator.cpp SharedFaces.cpp SharedPoints.cpp
        detail/BoxTree.cpp detail/CellFinder.cpp detail/RankFinder.cpp detail/Tracker.cpp
        PolygonSearch.cpp detail/NearestTree.cpp
        CaseLayout.cpp CaseStore.cpp CaseTimes.cpp FolderStore.cpp MemoryCase.cpp PartOrigin.cpp PatchEntry.cpp
        readMesh.cpp writeMesh.cpp MeshSets.cpp
    PUBLIC Halocline::io
    PRIVATE Boost::headers)

# Wide vectors are passed only between functions that are inlined, so their ABI does not matter.
target_compile_options(halocline_mesh PRIVATE -Wno-psabi)
add_subdirectory(block)
