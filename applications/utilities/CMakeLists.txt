halocline_add_program(blockMesh SOURCES blockMesh.cpp LIBRARIES Halocline::mesh)
foreach(program IN ITEMS decomposePar reconstructPar redistributePar)
    halocline_add_program(${program} SOURCES ${program}.cpp LIBRARIES Halocline::decomposition)
endforeach()
