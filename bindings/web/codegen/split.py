"""python3 -m codegen.split BUILD PACKAGE: cuts the linked module into karst.wasm and karst-extras.wasm.

Binaryen's wasm-split leaves a placeholder for each function that it moves, and src/extras.ts loads the
second file when one is called. So any choice of functions gives right results, and the choice only decides
who must download what.
"""

from __future__ import annotations

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

# The sources of what few pages need. Nothing that opening a world, a dig or a frame runs belongs here.
EXTRAS = re.compile(
    r"/tools/landscape/(?!(base|fractions|tools)\.c)\w+\.c|/foliage/(brush|crowd|erase|scatter|sites)\.c"
    r"|/world/api_(erosion|manage|layers|splines|modifiers|rubble|dirty|stroke|overview|region)\.c"
    r"|/tools/volume/(settle|talus|talus_grids|mould|smooth|flatten|restore|piles)\.c"
    r"|\.dir/pieces/(?!piece\.c)\w+\.c"
    r"|/tools/roads/|/tools/modifiers/(closed_mesh|shapes|voxelise|winding)\.c"
    r"|/land/spline_(draw|survey|format1|junctions|network)\.c"
    r"|/merge/(?!policy)\w+\.c|\.dir/sync/\w+\.c"
    r"|/karst-nav\.dir/|/tools/generate/(caves|hollows|solids?)\.c|/collide/stand\.c|/node/simplify\.c"
    r"|/water/(border|format1|pump|river)\.c|/view/extract\.c"
    r"|/save/(damage|in_place|overflow)\.c|/field/hold\.c"
    r"|/zstd_(opt|lazy|ldm)\.c"  # Saves use none of these strategies.
)
# The same for single functions of other sources.
EXTRA_FUNCTIONS = re.compile(
    r"karst_world_(place_piece|detach|auto_detach|paste_volume|remove_material)$|ks_world_cut_loose$"
    r"|karst_snapshot_(find_stand|read_pieces|copy_volume)$|ks_piece_make$"
    r"|karst_world_(fill_basin(_with)?|move_plant|paint_default_rules|(add|set|move|remove)_rule)$"
    r"|karst_world_write_(heights|weights|holes|mask|tint|samples(_with)?)$|ks_water_levels_write$"
    r"|karst_world_(scatter|remove_plant_kind)$|karst_snapshot_(read_normals|hash_in)$"
    r"|karst_file_(check|inspect|read_data)$|ks_format1_match$|sow_(site|tile)\b"
    r"|karst_((stroke|modifier|spline|scatter|server|replica|merge)_def|rule|plant_brush)_init$"
    r"|put\(karst_snapshot\*, int, karst_modifier_def"
    # Only a context that asks for plain kernels runs these. The others also serve short rows.
    r"|ks_(cells|depths|mix_paint|spread|place_quads|trace_node|compare|solid_bits)_plain$"
    # Saves compress each pack whole, by the "double fast" strategy and with no dictionary.
    r"|ZSTD_compressBlock_(fast\w*|\w+_dictMatchState|\w+_extDict)\b"
)
# What every game calls in the extras' sources, if only to learn that there is nothing to do.
KEPT = re.compile(
    r"(karst_hold_destroy|ks_rivers_(differ|lift|lay|meet_lakes)|is_no_river|flow_of|ks_clamp_carve)\b"
    r"|follow\(karst_snapshot const\*"  # Each edit runs the hook of every module.
)
FEATURES = ["--enable-" + name for name in ("simd", "bulk-memory", "nontrapping-float-to-int", "sign-ext")]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def defined_in(objects: list[Path]) -> set[str]:
    options = ("--quiet", "--defined-only", "--just-symbol-name", "--demangle")
    return set(run("emnm", *options, *objects).splitlines())


def unescaped(name: str) -> str:
    """Binaryen spells the punctuation of a C++ name in hexadecimal."""
    return re.sub(r"\\([0-9a-f]{2})", lambda found: chr(int(found[1], 16)), name)


def choose(build: Path, module: Path) -> set[str]:
    """The functions of the extras' sources, and all that only they call."""
    objects = sorted(build.rglob("*.o"))
    extras = [each for each in objects if EXTRAS.search(each.as_posix())]
    core = defined_in([each for each in objects if each not in extras])

    # The copies of a header's inline function are merged into one, under the name of any of them.
    shared = {name.split("(")[0] for name in core if name.startswith("ks_")}
    own = {name for name in defined_in(extras) - core if name.split("(")[0] not in shared}

    graph = run("wasm-opt", *FEATURES, "--quiet", "--print-call-graph", module)
    colours = dict(re.findall(r'^  "(.+)" \[style="filled", fillcolor="(\w+)"\];$', graph, re.MULTILINE))
    callers: defaultdict[str, set[str]] = defaultdict(set)
    for caller, called in re.findall(r'^  "(.+)" -> "(.+)"; // call$', graph, re.MULTILINE):
        callers[called] |= {caller} - {called}
    indirect = set(re.findall(r'^  "(.+)" \[style="filled, rounded"\];$', graph, re.MULTILINE))

    movable = {name for name in colours if not KEPT.match(unescaped(name))}
    moved = {name for name in movable if unescaped(name) in own or EXTRA_FUNCTIONS.match(unescaped(name))}

    # White ones are neither imported nor exported.
    private = {name for name in movable if colours[name] == "white" and callers[name]} - indirect
    while more := {name for name in private - moved if callers[name] <= moved}:
        moved |= more
    return moved


def main() -> None:
    build, package = Path(sys.argv[1]), Path(sys.argv[2])
    module, listing = build / "karst.wasm", build / "extras.txt"
    listing.write_text("\n".join(sorted(choose(build, module))), encoding="utf-8")
    outputs = ("-o1", package / "karst.wasm", "-o2", package / "karst-extras.wasm")
    run("wasm-split", *FEATURES, "--enable-mutable-globals", module, f"--split-funcs=@{listing}", *outputs)


main()
