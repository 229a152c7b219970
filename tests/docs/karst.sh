#!/usr/bin/env bash
# The `karst` that the manual's examples find: the built one, but with tiny pictures, since software
# rendering is slow, and with no window. tests/render and tests/editor cover those.
set -euo pipefail
karst=$BUILD/bin/karst
case ${1:-} in
  render) exec "$karst" "$@" --size 32x20 --quality low ;;
  edit) [ $# -eq 1 ] || exec "$karst" info "${@:2}" ;;
  *) exec "$karst" "$@" ;;
esac
