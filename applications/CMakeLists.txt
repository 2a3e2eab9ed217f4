add_subdirectory(utilities)
add_subdirectory(solvers)
