#!/usr/bin/env bash
# Builds the fuzzers with clang and runs each, or the named ones, for some seconds.
# What they learn stays in build/fuzz/corpus, and an input that fails is left in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: scripts/fuzz.sh SECONDS [NAME...]" >&2
  exit 2
fi
seconds=$1
shift
names=("$@")
if [ $# -eq 0 ]; then
  for source in fuzz/fuzz_*.c; do names+=("$(basename "${source#fuzz/fuzz_}" .c)"); done
fi

# A brief run spends most of its time compiling, so it does without optimisation.
build=build/fuzz
flags="-O1 -gline-tables-only"
if [ "$seconds" -lt 60 ]; then
  build=build/fuzz/brief
  flags=-O0
fi
mkdir -p "$build"
cmake -S . -B "$build" -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_C_FLAGS="$flags -fsanitize=fuzzer-no-link" \
  -DKARST_SANITIZE=address,undefined -DKARST_BUILD_FUZZERS=ON -DKARST_INSTALL=OFF \
  >build/fuzz.log 2>&1 ||
  { cat build/fuzz.log >&2; exit 1; }
cmake --build "$build" --target "${names[@]/#/fuzz_}" >&2

# The sanitizers of clang 14 cannot map their shadow memory under wide address randomisation.
launcher=()
if setarch -R true 2>/dev/null; then launcher=(setarch -R); fi

for name in "${names[@]}"; do
  folders=("build/fuzz/corpus/$name")
  mkdir -p "${folders[0]}"
  [ ! -d "fuzz/seeds/$name" ] || folders+=("fuzz/seeds/$name")
  if [ "$name" = world ]; then find tests -name '*.karst*' -exec cp {} "${folders[0]}" \;; fi
  log=build/fuzz/$name.log
  if ! "${launcher[@]}" "$build/bin/fuzz_$name" -max_total_time="$seconds" -timeout=30 \
    -artifact_prefix="build/fuzz/$name-" "${folders[@]}" >"$log" 2>&1; then
    tail -n 60 "$log" >&2
    exit 1
  fi
  echo "$name: $(tail -n 1 "$log")"
done
