foreach(solver IN ITEMS icoFoam laplacianFoam nonNewtonianIcoFoam potentialFoam scalarTransportFoam simpleFoam)
    halocline_add_program(${solver} SOURCES ${solver}.cpp LIBRARIES Halocline::monitors Halocline::turbulence)
endforeach()

halocline_add_program(foamRun SOURCES foamRun.cpp LIBRARIES Halocline::monitors Halocline::turbulence)

add_library(transientFlow OBJECT transientFlow.cpp)
halocline_set_program_options(transientFlow)
target_link_libraries(transientFlow PUBLIC Halocline::monitors Halocline::turbulence)
foreach(solver IN ITEMS pimpleFoam pisoFoam)
    halocline_add_program(${solver} SOURCES ${solver}.cpp LIBRARIES transientFlow)
endforeach()

foreach(solver IN ITEMS buoyantBoussinesqPimpleFoam buoyantBoussinesqSimpleFoam)
    halocline_add_program(${solver} SOURCES ${solver}.cpp LIBRARIES Halocline::monitors Halocline::buoyancy)
endforeach()

add_library(freeSurfaceFlow OBJECT freeSurfaceFlow.cpp)
halocline_set_program_options(freeSurfaceFlow)
target_link_libraries(freeSurfaceFlow PUBLIC Halocline::monitors Halocline::multiphase)
halocline_add_program(interFoam SOURCES interFoam.cpp LIBRARIES freeSurfaceFlow)
