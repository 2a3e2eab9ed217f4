halocline_add_library(fields
    SOURCES
        Field.cpp FvMesh.cpp StoredField.cpp TimeFunction.cpp VolField.cpp reductions.cpp detail/FieldFiles.cpp
        conditions/basic.cpp conditions/flowRateInletVelocity.cpp conditions/freestream.cpp conditions/open.cpp
    PUBLIC Halocline::mesh)
