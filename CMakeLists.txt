cmake_minimum_required(VERSION 3.26)
project(fasthclust LANGUAGES CXX)

# macOS has no OpenMP runtime of its own. PyTorch and scikit-learn each bring one, and a second copy can end the process.
if(APPLE)
  set(openmp_by_default OFF)
else()
  set(openmp_by_default ON)
endif()
option(FASTHCLUST_OPENMP "Start threads through OpenMP, and follow its settings" ${openmp_by_default})
option(FASTHCLUST_PYTHON "Build the Python module, not only the core" ON)
set(FASTHCLUST_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_path(XSIMD_DIR xsimd/xsimd.hpp PATH_SUFFIXES pythran REQUIRED)
find_package(Threads REQUIRED)
include_directories(cpp)
include_directories(SYSTEM ${XSIMD_DIR})

# A contracted multiply-add rounds once, which would change the bits that decide ties.
if(MSVC)
  add_compile_options(/W3 /fp:precise /bigobj)
  set(avx2_flags /arch:AVX2)
  set(avx512_flags /arch:AVX512)
else()
  add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno)
  set(avx2_flags -mavx2 -mfma -mpopcnt)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND avx512_flags -Wno-maybe-uninitialized -Wno-uninitialized)  # GCC 12 warns about its own intrinsics.
endif()
if(FASTHCLUST_SANITIZE)
  add_compile_options(-fsanitize=${FASTHCLUST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${FASTHCLUST_SANITIZE})
  # Tracking the scope of every SIMD temporary makes a kernel take minutes to compile. Its reads and writes stay checked.
  set(kernel_flags -O1 -fno-sanitize-address-use-after-scope)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS cpp/simd/*_kernels.cpp)
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(REMOVE_ITEM core_sources ${kernel_sources} ${binding_sources})

set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instruction_sets avx2 avx512)
  add_compile_definitions(FASTHCLUST_X86)
endif()

add_library(core STATIC ${core_sources})
target_link_libraries(core PUBLIC Threads::Threads)
foreach(set IN LISTS instruction_sets)
  add_library(kernels_${set} OBJECT ${kernel_sources})
  target_compile_options(kernels_${set} PRIVATE ${${set}_flags} ${kernel_flags})
  target_compile_definitions(kernels_${set} PRIVATE FASTHCLUST_KERNEL_SET=${set})
  target_sources(core PRIVATE $<TARGET_OBJECTS:kernels_${set}>)
endforeach()

if(FASTHCLUST_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()
if(OpenMP_CXX_FOUND)
  target_link_libraries(core PRIVATE OpenMP::OpenMP_CXX)
else()
  message(STATUS "Building without OpenMP: fasthclust starts its own threads, which threadpoolctl cannot limit.")
endif()

if(FASTHCLUST_PYTHON)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  target_link_libraries(_core PRIVATE core)
  install(TARGETS _core DESTINATION fasthclust)

  # The OpenMP runtime joins a wheel only when that is repaired, which is too late to add its licence.
  execute_process(
    COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/cpp/third_party_notices.py
            ${PROJECT_BINARY_DIR}/third_party_licenses ${XSIMD_DIR}/xsimd ${OpenMP_CXX_LIBRARIES}
    COMMAND_ERROR_IS_FATAL ANY)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/third_party_licenses DESTINATION fasthclust)
endif()
