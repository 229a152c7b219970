#!/usr/bin/env bash
# cross.sh TARGET...: builds the core for each of clang, mingw, aarch64 and wasm, and checks there
# that the replayed scene gives tests/cross/hashes.txt, that files pass to and from this machine,
# and that the lasting client runs. `./dev cross` installs and builds what this needs first.
# KARST_REPLAY names this machine's replay program, if it is not build/release's.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
hashes=$root/tests/cross/hashes.txt
native=${KARST_REPLAY:-$root/build/release/bin/replay}

fail() {
  echo "cross: $target: $*" >&2
  exit 1
}

# Sets `options` for CMake, and the `launcher` and `suffix` of the programs.
choose_target() {
  options=(--toolchain "$root/cmake/toolchains/$target.cmake" -DKARST_ZSTD=OFF
    -DKARST_XXHASH_SOURCE="$(pkg-config --variable=includedir libxxhash)")
  launcher=() suffix=''
  case $target in
    clang) options=(-DCMAKE_C_COMPILER=clang) ;;
    mingw)
      export WINEPREFIX=$root/build/cross/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
      launcher=(env -u DISPLAY wine) suffix=.exe
      ;;
    aarch64) launcher=(qemu-aarch64 -L /usr/aarch64-linux-gnu) ;;
    wasm)
      launcher=(node --no-warnings --experimental-wasi-unstable-preview1 "$root/tests/cross/wasi.mjs")
      suffix=.wasm
      ;;
    *) fail "the targets are clang, mingw, aarch64 and wasm" ;;
  esac
}

build() {
  cmake -S "$root/tests/cross/target" -B . -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DKARST_WERROR="${KARST_WERROR:-OFF}" \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DBUILD_SHARED_LIBS=ON "${options[@]}" \
    >build.log 2>&1 || fail "$(cat build.log)"
  ninja -j "$(nproc)" -k 0 >build.log 2>&1 || fail "$(grep -v '^\[' build.log)"
}

run() { "${launcher[@]}" "bin/$1$suffix" "${@:2}" | tr -d '\r'; }

replay() { run "$@" | diff "$hashes" - || fail "$* gives other hashes"; }

check_scene() {
  replay replay 1 there.karst
  [ "$target" != wasm ] || return 0 # It has one thread, one set of kernels and no shared library.
  replay replay-shared 4
  KARST_SIMD=none replay replay 4
}

check_files() {
  local world opened refusal
  world=$(grep '^reopen' "$hashes")
  [ "$("$native" --open there.karst)" = "$world" ] || fail "its file opens as another world here"
  opened=$(run replay --open there.karst) || fail "opening its file there ended with status $?"
  [ "$opened" = "$world" ] || fail "its file opens as another world there: $opened"
  "$native" 0 here.karst 2>/dev/null | diff "$hashes" - || fail "this machine gives other hashes"
  if [ "$target" = clang ]; then
    cmp here.karst there.karst
  elif refusal=$(run replay --open here.karst 2>&1) || [[ $refusal != *zstd* ]]; then
    fail "a compressed file must be refused by name, but: $refusal"
  fi
}

check_neon() {
  ctest -j "$(nproc)" --output-on-failure --no-tests=error
  find "$root/src" -name '*_neon.c' -exec clang-tidy -p . --quiet {} + 2>tidy.log || fail "$(cat tidy.log)"
}

check_exports() {
  diff <(sed -n 's/^karst //p' "$root/tests/install/symbols.txt") \
    <(x86_64-w64-mingw32-objdump -p bin/karst.dll | sed -n 's/^\t\[ *[0-9]*\] \([A-Za-z_]\)/\1/p') ||
    fail "karst.dll exports other symbols than tests/install/symbols.txt lists"
  if [[ $(x86_64-w64-mingw32-objdump -p bin/replay.exe) == *karst_* ]]; then
    fail "a program that links the static library imports or exports karst's functions"
  fi
}

for target in "$@"; do
  echo "== $target"
  choose_target
  mkdir -p "$root/build/cross/$target"
  cd "$root/build/cross/$target"
  build
  check_scene
  run client client.karst
  [ "$target" != aarch64 ] || check_neon
  [ "$target" != mingw ] || check_exports
  check_files
  echo "cross: $target agrees"
done
