set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A fused multiply-add rounds once instead of twice, so results would depend on where a compiler chose one.
add_compile_options(-ffp-contract=off)
# GCC's vectoriser fuses some in spite of that flag (its bug 107647), so take the instructions away if -march has
# brought them in. The kernels that Highway picks at run time keep their vectors.
set(WEARCAST_X86_WITHOUT_FMA -mno-fma -mno-fma4 -mno-avx512f)
include(CheckCXXSourceCompiles)
set(CMAKE_TRY_COMPILE_CONFIGURATION ${CMAKE_BUILD_TYPE})
set(CMAKE_REQUIRED_QUIET ON)
# The flags may have changed since the last time.
unset(WEARCAST_TARGET_HAS_FMA CACHE)
check_cxx_source_compiles("#if __FMA__ || __FMA4__ || __AVX512F__\nint main() {}\n#endif" WEARCAST_TARGET_HAS_FMA)
unset(CMAKE_REQUIRED_QUIET)
if(WEARCAST_TARGET_HAS_FMA)
  add_compile_options(${WEARCAST_X86_WITHOUT_FMA})
endif()

# Neither changes a value; both let loops with comparisons and square roots be vectorised.
add_compile_options(-fno-math-errno -fno-trapping-math)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)

if(WEARCAST_PYTHON)
  # The parts go into a shared library too. With hidden symbols, their code stays as fast as a program's.
  add_compile_options(-fPIC -fvisibility=hidden)
endif()

if(WEARCAST_WERROR)
  add_compile_options(-Werror)
endif()

if(WEARCAST_PRECOMPILE)
  # Some MPIs bring -pthread to their users, and a header that was precompiled without it would not fit those.
  add_compile_options(-pthread)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC spends a twentieth of its time collecting garbage, unless it may first fill 800 MB.
    add_compile_options(--param=ggc-min-heapsize=800000 -Wno-error=invalid-pch)
  endif()
endif()

if(WEARCAST_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

if(WEARCAST_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# GCC 12 sees an overlap in every "text" + std::string (its bug 105329). With a precompiled header, it reports
# the same impossible path as an overflow too.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)
  if(WEARCAST_PRECOMPILE)
    add_compile_options(-Wno-stringop-overflow -Wno-stringop-overread -Wno-array-bounds)
  endif()
endif()
