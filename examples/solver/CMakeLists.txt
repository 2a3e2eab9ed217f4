cmake_minimum_required(VERSION 3.22)
project(coolingFoam LANGUAGES CXX)

find_package(Halocline 0.1 REQUIRED COMPONENTS finiteVolume)

add_executable(coolingFoam coolingFoam.cpp)
target_link_libraries(coolingFoam PRIVATE Halocline::finiteVolume)
