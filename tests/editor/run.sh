#!/usr/bin/env bash
# run.sh KARST SCRIPT: runs a test of the editor with a display, a bus and folders of its own.
set -euo pipefail

python=
for candidate in /usr/bin/python3 python3; do
  if "$candidate" -c 'import pyatspi' 2>/dev/null; then python=$candidate && break; fi
done
for tool in "${python:-python3-pyatspi}" xvfb-run xdotool dbus-run-session; do
  command -v "$tool" >/dev/null || { echo "skipped: $tool is missing" && exit 77; }
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
KARST=$(realpath "$1")
script=$(realpath "$2")
export KARST HOME=$scratch XDG_RUNTIME_DIR=$scratch XDG_CONFIG_HOME=$scratch/config \
  XDG_DATA_HOME=$scratch/data XDG_STATE_HOME=$scratch/state XDG_CACHE_HOME=$scratch/cache \
  GDK_BACKEND=x11 GSETTINGS_BACKEND=memory GIO_USE_VFS=local GTK_USE_PORTAL=0 LC_ALL=C.UTF-8 \
  PYTHONDONTWRITEBYTECODE=1
# Compiling shaders is most of a first start, so the tests share them.
export MESA_SHADER_CACHE_DIR=${KARST%/*}/../shader-cache
# Without these, the pixels of each frame are mapped and faulted in anew.
export MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=268435456
unset WAYLAND_DISPLAY AT_SPI_BUS_ADDRESS GTK_A11Y NO_AT_BRIDGE GDK_SCALE
cd "$scratch"
# A tooltip that opens while the machine is slow would take the click meant for the control under it.
mkdir -p config/gtk-4.0
echo 'tooltip.background, tooltip * { font-size: 0; padding: 0; margin: 0; border: none; border-spacing: 0; }' \
  >config/gtk-4.0/gtk.css
xvfb-run -a -s "-screen 0 1100x700x24 -noreset -fbdir $scratch" dbus-run-session -- "$python" -u "$script"
