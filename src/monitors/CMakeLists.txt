find_package(Boost REQUIRED)

halocline_add_library(monitors
    SOURCES
        FunctionObject.cpp monitor.cpp detail/FunctionList.cpp detail/Progress.cpp detail/ResidualPlot.cpp
        functions/forces.cpp functions/probes.cpp functions/solverInfo.cpp
    PUBLIC Halocline::finiteVolume
    PRIVATE Boost::headers)
