#!/usr/bin/env bash
# A struct that ends in padding could gain a field and keep its `size`. None that has one may,
# whether pointers have 4 bytes or 8.
set -euo pipefail
cd "$(dirname "$0")/../.."

# The headers need only these names of each target's C library.
libc=$(mktemp -d)
trap 'rm -rf "$libc"' EXIT
printf '#define HUGE_VAL __builtin_huge_val()\n#define NAN __builtin_nanf("")\n' >"$libc/math.h"
printf '#define memset __builtin_memset\n#define memcpy __builtin_memcpy\n' >"$libc/string.h"

padded() {
  local text
  text=$(clang --target="$1" -ffreestanding -nostdlibinc -isystem "$libc" -Iinclude -Iformats/include \
    -Iassets/include -Inav/include -Irender/include -fsyntax-only -Wpadded -fno-caret-diagnostics -xc - 2>&1) || { echo "$text"; return; }
  grep 'to alignment boundary' <<<"$text" || true
}

sized=$(grep -h -B1 '^    size_t size;' {.,assets,formats,nav,render}/include/karst/*.h | grep -o 'struct karst_[a-z_]*')

# clang lays out only the structs that are used.
use_them() {
  printf '#include <karst/%s.h>\n' karst export heightmap model nav renderer surface
  awk '{ print "int size_of_" $2 " = sizeof(" $0 ");" }' <<<"$sized"
}

for target in wasm32 armv7-linux-gnueabihf i686-linux-gnu x86_64-linux-gnu aarch64-linux-gnu; do
  [ -n "$(padded "$target" <<<'struct odd { double a; char b; }; int size = sizeof(struct odd);')" ] ||
    { echo "$target: clang does not report padding" >&2; exit 1; }
  found=$(use_them | padded "$target" | grep -wFf <(printf '%s\nerror\n' "$sized") || true)
  [ -z "$found" ] || { echo "$target: $found" >&2; exit 1; }
done
