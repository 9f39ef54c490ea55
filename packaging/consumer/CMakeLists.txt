# A program that uses the installed C++ API. packaging/check.sh builds it.
cmake_minimum_required(VERSION 3.28)
project(consumer LANGUAGES CXX)
find_package(lambent 0.1 REQUIRED)
add_executable(consumer consumer.cc)
target_link_libraries(consumer PRIVATE lambent::lambent)
