# The core as one WebAssembly module with Emscripten's glue. ./dev beside this file configures it.
cmake_minimum_required(VERSION 3.21)
project(karst-web LANGUAGES C CXX)

set(KARST_EXPORTS "" CACHE FILEPATH "The functions to export, one a line")
get_filename_component(root ${PROJECT_SOURCE_DIR}/../.. ABSOLUTE)

set(CMAKE_C_FLAGS_RELEASE -DNDEBUG)
add_compile_options(-msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext -ffile-prefix-map=${root}/=)
set(CMAKE_CXX_FLAGS_RELEASE "-DNDEBUG -fno-exceptions -fno-rtti")
set(KARST_BUILD_NAV ON)
add_subdirectory(${root} core)
set_target_properties(karst karst-nav PROPERTIES POSITION_INDEPENDENT_CODE OFF)
# codegen/split.py must tell apart the static functions that share a name.
target_compile_options(karst PRIVATE -funique-internal-linkage-names)
target_compile_options(karst-nav PRIVATE -Os -sINLINING_LIMIT=0)

# Users download every byte, so code is built for size unless a frame waits for it. With -Os or -Oz
# emcc would not inline even the smallest helper.
string(JOIN | seldom "base/(error|file_set|files|folder|params|scratch_file|stream|system_files|target|temporary)"
  "field/(clamps|codecs|hold|ore|ore_module|region)" "collide/(footing|mover|obstacles|stand)" "store/(bulk|pager|spill)"
  "view/(extract|validate)" "mesh/(sharp|sheets)" "tools/volume/(aim|restore|samples|tools)")
get_target_property(sources karst SOURCES)
foreach(source ${sources})
  file(RELATIVE_PATH name ${root}/src ${source})
  if(name STREQUAL "field/overlay.c")
    set(level -O3 -fno-unroll-loops) # Unrolled first, its rows would no longer be vectorised.
  elseif(name MATCHES "^(${seldom})\\.c$")
    set(level -Oz -sINLINING_LIMIT=0)
  elseif(name MATCHES "^(mesh|node|field|collide)/|^tools/volume/kernel")
    set(level -O3)
  elseif(name MATCHES "^(base|store|view|tools/volume)/|^land/(bounds|grid|surface)|^water/(step|surface|patch)|kernel")
    set(level -O2 -fno-unroll-loops)
  elseif(name MATCHES "^land/(plane|paint_tile|stack|weights)|^tools/(generate/solid|landscape/(brush|dab))")
    set(level -Os -sINLINING_LIMIT=0)
  else()
    set(level -Oz -sINLINING_LIMIT=0)
  endif()
  set_property(SOURCE ${source} TARGET_DIRECTORY karst APPEND PROPERTY COMPILE_OPTIONS ${level})
endforeach()

# zstd without its second decoders and its copies of each loop. Its output is the same.
target_compile_definitions(karst PRIVATE ZSTD_NO_INLINE ZSTD_STRIP_ERROR_STRINGS
  HUF_FORCE_DECOMPRESS_X1 ZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT)

# SIMDe turns the NEON kernels into wasm SIMD, with the same bits. It gets a folder of its own, so
# that the host's other headers stay out of sight.
find_path(KARST_SIMDE simde/arm/neon.h PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/neon)
file(CREATE_LINK ${KARST_SIMDE}/simde ${PROJECT_BINARY_DIR}/neon/simde SYMBOLIC)
file(GLOB_RECURSE neon_sources CONFIGURE_DEPENDS ${root}/src/*_neon.c)
target_sources(karst PRIVATE ${neon_sources})
target_compile_definitions(karst PRIVATE KS_HAVE_NEON=1)
set_property(SOURCE ${neon_sources} TARGET_DIRECTORY karst APPEND PROPERTY COMPILE_OPTIONS
  -O3 -isystem${PROJECT_SOURCE_DIR}/neon -isystem${PROJECT_BINARY_DIR}/neon)

# The module has no code of its own.
file(CONFIGURE OUTPUT empty.c CONTENT "")
add_executable(module ${PROJECT_BINARY_DIR}/empty.c)
target_link_libraries(module PRIVATE karst karst-nav)
set_target_properties(module PROPERTIES OUTPUT_NAME karst SUFFIX .mjs LINK_DEPENDS ${KARST_EXPORTS})
target_link_options(module PRIVATE -O3 --no-entry -msimd128
  --profiling-funcs # Keeps the names by which codegen/split.py knows the functions.
  -sEXPORTED_FUNCTIONS=@${KARST_EXPORTS} -sEXPORTED_RUNTIME_METHODS=addFunction,removeFunction,FS
  -sMODULARIZE -sWASM_BIGINT -sALLOW_TABLE_GROWTH -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB
  -sINITIAL_MEMORY=32MB -sTOTAL_STACK=2MB -sABORTING_MALLOC=0 -sDYNAMIC_EXECUTION=0
  # Our loader reads the module, so the glue asks nothing of its host and serves Node too.
  -sENVIRONMENT=web -sUSE_ES6_IMPORT_META=0 -sINCOMING_MODULE_JS_API=instantiateWasm)

# The module of karst/three, which makes textures and built-in models. It needs no glue.
file(GLOB art_sources CONFIGURE_DEPENDS ${root}/assets/material/*.c ${root}/assets/plants/*.c)
list(FILTER art_sources EXCLUDE REGEX "/(kind|palette|shade)\\.c$")
add_executable(art art/art.c ${art_sources} ${root}/assets/common.c ${root}/assets/model/draft.c)
target_include_directories(art PRIVATE ${root}/assets ${root}/assets/include)
target_compile_options(art PRIVATE -O2 -ffp-contract=off)
target_link_libraries(art PRIVATE karst)
set_target_properties(art PROPERTIES SUFFIX .wasm)
target_link_options(art PRIVATE -O2 --no-entry -msimd128 -sSTANDALONE_WASM -sERROR_ON_UNDEFINED_SYMBOLS=0
  -sWARN_ON_UNDEFINED_SYMBOLS=0 -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=4MB -sTOTAL_STACK=1MB -sABORTING_MALLOC=0)
