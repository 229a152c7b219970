#!/usr/bin/env bash
# Fails if a folder of the core includes one that lies above it.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A uses
uses[base]=""
uses[store]="base"
uses[land]="store ${uses[store]}"
uses[field]="land ${uses[land]}"
uses[mesh]="base"
uses[node]="field mesh ${uses[field]}"
uses[collide]="node ${uses[node]}"
uses[tools]="collide ${uses[collide]}"
uses[water]="collide ${uses[collide]}"
uses[foliage]="collide ${uses[collide]}"
uses[view]="water foliage ${uses[water]}"
uses[save]="store ${uses[store]}"
uses[world]="view tools save ${uses[view]}"

status=0
for folder in src/*/; do
  layer=$(basename "$folder")
  while IFS=: read -r file included; do
    included=${included#*\"}
    included=${included%%/*}
    if [[ " $layer ${uses[$layer]} " != *" $included "* ]]; then
      echo "$file: $layer may not include $included" >&2
      status=1
    fi
  done < <(grep -rHoE '^#include "[a-z.]+/' "$folder" || true)
done
exit $status
