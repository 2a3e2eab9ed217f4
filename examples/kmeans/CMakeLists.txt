cmake_minimum_required(VERSION 3.22)
project(kmeans LANGUAGES C)

find_package(Halocline 0.1 REQUIRED COMPONENTS rabit)

add_executable(kmeans kmeans.c)
target_link_libraries(kmeans PRIVATE Halocline::rabit)
