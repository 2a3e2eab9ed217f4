# Read by CPack once for each kind of package.

# Debian's openfoam owns /usr/bin/icoFoam and the like. CMake searches /opt/<name> by itself.
if(CPACK_GENERATOR STREQUAL DEB)
    set(CPACK_PACKAGING_INSTALL_PREFIX /opt/halocline)
endif()
