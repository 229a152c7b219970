"""Importing, exporting and pictures, with the options of their commands."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .._calls import pinned
from .._errors import ArgumentError, ArgumentTypeError
from .._structs import to_list
from .._values import to_bool, to_number, wrong
from .common import part, refuse_others, take

if TYPE_CHECKING:
    from .._api import Ground, World

WHOLE = (0, 0, -1, -1)
PATHS = (str, bytes, os.PathLike)


def read(path: Any, options: dict[str, Any]) -> Any:
    """Takes out the options for reading."""
    paths = [path] if isinstance(path, PATHS) else to_list(path, "path", "a path, or a list of them")
    if not paths:
        raise ArgumentError("the list of paths is empty")
    if part("file_is_save")(paths[0]):  # Any bytes might pass for a RAW file.
        raise ArgumentError(f"{os.fsdecode(paths[0])} is a karst world, not a heightmap")
    progress = options.get("progress")
    reading = take(options, "heightmap_read_tiles")
    options["progress"] = progress
    return part("heightmap_read_tiles")(paths, **reading)


def import_(path: Any, no_paint: bool = False, **options: Any) -> Any:
    painting = {name: options.pop(name) for name in ("weights", "splat", "materials") if name in options}
    with read(path, options) as file:
        world = file.to_world(paint=not to_bool(no_paint, "no_paint"), **options)
    if painting:
        import_paint(world, **painting, flip_x=options.get("flip_x"), flip_z=options.get("flip_z"))
        world.clear_history()
    return world


def import_heights(world: World, path: Any, **options: Any) -> None:
    import_region(world, path, WHOLE, **options)


def import_region(world: World, path: Any, rect: Any, **options: Any) -> None:
    options["context"] = world.context()
    with read(path, options) as file:
        part("world_import_heights")(world, file, rect, **options)


def import_paint(
    world: World, weights: Any = None, splat: Any = None, materials: Any = None, **flips: Any
) -> None:
    if (weights is None) == (splat is None):
        raise ArgumentTypeError("give either weights or splat")
    if (splat is None) != (materials is None):
        raise ArgumentTypeError("splat and materials go together")
    if splat is not None:
        part("world_import_splat")(world, splat, materials, WHOLE, **flips)
        return
    if not isinstance(weights, Mapping):
        raise wrong("weights", "a dict such as {'rock': 'rock.png'}", weights)
    maps = [read(path, {"encoding": "plain", "context": world.context()}) for path in weights.values()]
    part("world_import_weights")(world, maps, list(weights), WHOLE, **flips)


def limit_in_bytes(options: dict[str, Any]) -> None:
    if "max_gib" in options:
        options["max_bytes"] = int(min(to_number(options.pop("max_gib"), "max_gib"), 1e9) * 2**30)


def export_engine(ground: Ground, path: Any, options: dict[str, Any]) -> Any:
    known = ["engine", "region", "ground_only", "simplify", "texel", "textures", "max_gib", "progress"]
    refuse_others(options, known, "an engine's folder")
    limit_in_bytes(options)
    return ground.export_engine(path, options.pop("engine"), **options)


def export_mesh(ground: Ground, path: Any, options: dict[str, Any]) -> Any:
    known = [name for name in part("snapshot_export_mesh").rules.shown if name != "max_bytes"]
    refuse_others(options, ["mask", "max_gib", *known], "a mesh")
    limit_in_bytes(options)
    if "level" in options and "eye" in options:
        raise ArgumentError("give either level or eye")
    if "mask" not in options:
        return ground.export_mesh(path, **options)
    for name in ("region", "tile", "level", "eye", "solid", "cover"):
        if name in options:
            raise ArgumentError(f"give either mask or {name}")
    mask = options.pop("mask")
    if isinstance(mask, PATHS) and os.path.abspath(os.fsdecode(mask)) == os.path.abspath(os.fsdecode(path)):
        raise ArgumentError("mask must not name the mesh's file")
    return ground.export_patches(path, mask, **options)


def export_image(ground: Ground, path: Any, options: dict[str, Any]) -> None:
    known = [name for name in part("snapshot_export_heights").rules.shown if name != "rect"]
    refuse_others(options, ["region", "weights", "holes", "erosion", *known], "an image")
    weights, holes = options.pop("weights", None), to_bool(options.pop("holes", False), "holes")
    if weights is not None and holes:
        raise ArgumentError("give either weights or holes")
    erosion = options.pop("erosion", None)
    if erosion is not None and (weights is not None or holes):
        raise ArgumentError("erosion goes with neither weights nor holes")
    if "region" in options:
        x, z, width, height = ground.vertices_in(options.pop("region"))
        if min(width, height) - holes <= 0:
            raise ArgumentError(f"the region holds no {'quad' if holes else 'vertex'} of the landscape")
        options["rect"] = (x, z, width - holes, height - holes)
    if holes:
        ground.export_holes(path, **options)
    elif erosion is not None:
        ground.export_erosion(path, erosion, **options)
    elif weights is None:
        ground.export_heights(path, **options)
    else:
        ground.export_weights(path, [weights] if isinstance(weights, (str, int)) else weights, **options)


def export(ground: Ground, path: Any, **options: Any) -> Any:
    ground = pinned(ground)
    if "engine" in options:
        return export_engine(ground, path, options)
    if part("path_is_mesh")(path):
        return export_mesh(ground, path, options)
    if os.fsdecode(path).lower().endswith(".csv"):
        refuse_others(options, ["region", "up", "unit", "progress"], "a list of plants")
        ground.export_plants(path, **options)
    elif part("path_is_heightmap")(path) or "weights" in options or "holes" in options:
        export_image(ground, path, options)
    else:
        raise ArgumentError(
            f"{os.fsdecode(path)} has no extension that can be exported: use .glb, .obj or .stl for a mesh, "
            ".png, .r16, .raw, .tif or .exr for heights, .csv for plants, or `engine` and a folder"
        )
    return None


def picture(options: dict[str, Any]) -> dict[str, Any]:
    """A cut is "z=32" or {"z": 32}."""
    if (cut := options.get("cut")) is None:
        return options
    try:
        ((axis, metres),) = [cut.split("=")] if isinstance(cut, str) else cut.items()
        plane = {"cut_axis": {"x": "x", "y": "y", "z": "z"}[axis], "cut": float(metres)}
    except (AttributeError, KeyError, TypeError, ValueError):
        raise wrong("cut", "a plane such as 'z=32'", cut) from None
    return options | plane


def render(ground: Ground, path: Any, **options: Any) -> None:
    if isinstance(path, PATHS) and not os.fsdecode(path).lower().endswith(".png"):
        raise ArgumentError(f"a picture is a PNG, so {os.fsdecode(path)} must end with .png")
    part("snapshot_render_png")(ground, path, **picture(options))


def render_pixels(ground: Ground, **options: Any) -> Any:
    return part("snapshot_render")(ground, **picture(options))
