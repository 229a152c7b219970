"""Strokes, paint, samples and aiming."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, MutableMapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import raw
from .._calls import pinned
from .._errors import ArgumentError, ArgumentTypeError
from .._scope import Scope
from .._structs import is_mapping, layout, to_list
from .._values import to_number, wrong
from .common import option_set, part, record, refuse_others

if TYPE_CHECKING:
    from .._api import Ground, World


def stencil(world: World, image: Any) -> dict[str, Any]:
    if isinstance(image, (str, os.PathLike)):
        with part("heightmap_read")(image, context=world.context()) as file:
            about = file.info()
            return {"values": file.resample(about.width, about.height, False)}
    try:
        rows = np.asarray(image, np.float64)
    except (TypeError, ValueError):
        rows = np.zeros(0)
    if rows.ndim != 2 or not rows.size:
        raise wrong("image", "a path, or rows of numbers", image)
    if not ((rows >= 0) & (rows <= 1)).all():
        raise ArgumentError("the numbers of image must be from 0 to 1")
    return {"values": np.floor(rows * 65535 + 0.5).astype(np.uint16)}


def call_of(tool: Any) -> str:
    return "paint" if tool.group == "paint" else "sculpt"


def stroke_options(world: World, options: dict[str, Any]) -> dict[str, Any]:
    """Refuses what the tool would ignore, and reads its image."""
    tool = part("tool_describe")(options["tool"])
    brush = options.get("brush", "circle")
    layout("karst_stroke_def").slots["brush"].codec.encode(brush, "brush", Scope())
    allowed = ["tool", "progress", *option_set(f"{tool.group}.{tool.name}")]
    allowed += option_set(f"brush.{brush}") if tool.gesture == "brush" else []
    required = ["material"] * (tool.group == "paint" and tool.name != "tint")
    required += ["image"] * (tool.needs_image or brush in ("alpha", "pattern"))
    allowed += required + ["source", "source_rect"] * (tool.name == "paste")
    refuse_others(options, list(dict.fromkeys(allowed)), f"the tool {tool.name}")
    for name in required:
        if name not in options:
            raise ArgumentTypeError(f"{name} is missing")

    if "image" in options:
        options["image"] = stencil(world, options["image"])
    if tool.name == "paste" and "source_rect" not in options:
        options["source_rect"] = part("snapshot_info")(options.get("source", world)).vertices
    return options


def lacks_a_height(options: dict[str, Any]) -> bool:
    return options["tool"] == "ramp" and ("height" in options) != ("end_height" in options)


def begin_stroke(world: World, **options: Any) -> Any:
    if lacks_a_height(options):
        raise ArgumentTypeError("a live ramp needs both height and end_height, or neither")
    return part("stroke_begin")(world, **stroke_options(world, options))


def stroke(world: World, path: Any = None, invert: bool = False, **options: Any) -> Any:
    options = stroke_options(world, options)
    if path is None and options.get("brush") == "all":
        path = [(0, 0)]
    pointers = []
    for point in to_list(path, "path", "a list of points (x, z)"):
        if not is_mapping(point):
            place = to_list(point, "each point of path", "(x, z)")
            if len(place) != 2:
                raise wrong("each point of path", "(x, z)", point)
            point = {"x": place[0], "z": place[1]}
        pointers.append({"invert": invert, **point})
    if pointers and lacks_a_height(options):  # It takes the ground's at its other end.
        name, end = ("end_height", pointers[-1]) if "height" in options else ("height", pointers[0])
        options[name] = world.height(to_number(end.get("x"), "x"), to_number(end.get("z"), "z"))
    return part("world_stroke")(world, path=pointers, **options)


def tools() -> dict[str, Any]:
    """By the names of karst_tool."""
    choices = layout("karst_stroke_def").slots["tool"].member.type.choices
    return {choice: part("tool_describe")(choice) for choice in choices}


def chosen(call: str, tool: Any) -> str:
    names = {each.name: choice for choice, each in tools().items() if call_of(each) == call}
    if not isinstance(tool, str) or tool not in names:
        raise ArgumentError(f"tool is {tool!r}, but must be one of {', '.join(names)}")
    return names[tool]


def sculpt(world: World, tool: str = "raise", **options: Any) -> Any:
    return stroke(world, tool=chosen("sculpt", tool), **options)


def paint(world: World, tool: str = "paint", **options: Any) -> Any:
    return stroke(world, tool=chosen("paint", tool), **options)


def landscape_tools() -> list[Any]:
    return [
        record(
            "landscape_tool", name=tool.name, call=call_of(tool), title=tool.title, help=tool.help,
            gesture=tool.gesture, options=option_set(f"{tool.group}.{tool.name}"),
        )
        for tool in tools().values()
    ]


def weights(ground: Ground, x: float, z: float) -> dict[str, int]:
    ground = pinned(ground)
    about = part("snapshot_info")(ground)
    vertex = []
    for axis, (name, metres) in enumerate([("x", x), ("z", z)]):
        if not math.isfinite(to_number(metres, name)):
            raise wrong(name, "a finite number", metres)
        first, count = about.vertices[axis], about.vertices[axis + 2]
        nearest = math.floor((metres - about.origin[axis]) / about.spacing[axis] + 0.5)
        vertex.append(min(max(nearest, first), first + count - 1))
    natural = [each.name for each in map(ground.material, range(1, raw.KARST_FIRST_BUILT)) if each]
    found = {name: int(ground.read_weights((*vertex, 1, 1), name)[0, 0]) for name in natural}
    return {name: weight for name, weight in found.items() if weight}


def write_weights(world: World, rect: Any, weights: Any) -> None:
    if not isinstance(weights, Mapping):
        raise wrong("weights", "a dict such as {'rock': array}", weights)
    # In the order of their ids, since the order of the keys would change the rounding.
    names = sorted(weights, key=lambda name: world.find_material(name) or 0)
    part("world_write_weights")(world, rect, names, [weights[name] for name in names])


def component_at(ground: Ground, x: float, z: float) -> Any:
    return list(part("snapshot_component_at")(ground, x, z)[:2])


def indices(value: Any, name: str) -> Any:
    items = to_list(value, name, "(x, y, z)")
    if len(items) != 3:
        raise wrong(name, "(x, y, z)", value)
    return items


def read_samples(ground: Ground, first: Any, size: Any) -> Any:
    return part("snapshot_read_samples")(ground, (*indices(first, "first"), *indices(size, "size")))


def write_samples(world: World, first: Any, size: Any, samples: Any, detach: float = 0) -> Any:
    box = (*indices(first, "first"), *indices(size, "size"))
    return part("world_write_samples_with")(world, box, samples, detach)


def read_sample(ground: Ground, index: Any, level: int | None) -> Any:
    return part("snapshot_read_sample")(ground, level or 0, *indices(index, "index"))


def aim(ground: Ground, hand: Any = None, held: Any = None, elapsed: Any = None, **options: Any) -> Any:
    if held is not None and (hand is None or elapsed is None):
        raise ArgumentTypeError("held needs hand and elapsed")
    if hand is not None and not isinstance(hand, MutableMapping):
        raise wrong("hand", "a dict, such as {}", hand)
    before = {"was_held": hand.get("held"), "wait": hand.get("wait")} if hand else {}
    now = part("aim_update")(snapshot=ground, held=held or False, elapsed=elapsed or 0, **before, **options)
    if hand is not None:
        hand.update(held=now.was_held, wait=now.wait, fire=now.fire)
    return record("aimed", at=now.ball.at, radius=now.ball.radius) if now.hit else None
