cmake_minimum_required(VERSION 3.20)
project(basketry_example LANGUAGES C)

find_package(basketry 0.1 REQUIRED)
add_executable(mine mine.c)
target_link_libraries(mine PRIVATE basketry::basketry)
