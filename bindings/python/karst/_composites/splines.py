"""Roads, river beds and bored tunnels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .._calls import pinned
from .._errors import ArgumentError, ArgumentTypeError
from .._structs import is_mapping, to_list
from .._values import to_whole
from .common import ids, numbers, part, refuse_others

if TYPE_CHECKING:
    from .._api import Ground, World


def stored(ground: Ground, spline: int) -> Any:
    found = ground.spline(spline)
    if found is None:
        raise ArgumentError(f"the world has no spline with the id {spline}")
    return found


def changed_point(world: World, point: dict[str, Any], change: Any) -> dict[str, Any]:
    """`change` is a place, or has some of at, width and falloff. A place x, z is on the ground."""
    change = dict(change) if is_mapping(change) else {"at": change}
    refuse_others(change, ["at", "width", "falloff"], "a spline's point")
    if "at" in change:
        at = numbers(change["at"], "a spline's point", "(x, y, z) or (x, z)", 2, 3)
        change["at"] = at if len(at) == 3 else (at[0], world.height_under_splines(*at), at[1])
    return {**point, **change}


def line(world: World, old: list[Any], options: dict[str, Any]) -> list[dict[str, Any]]:
    """Takes the points from the options. As many points as before keep their widths."""
    sides = {name: options.pop(name) for name in ("width", "falloff") if name in options}
    if "points" not in options:
        if not old:
            raise ArgumentTypeError("points is missing")
        return [{**point, **sides} for point in old]
    given = to_list(options.pop("points"), "points", "a list")
    models = old if len(old) == len(given) else [old[0] if old else {}] * len(given)
    kept = [{name: model[name] for name in model if name != "at"} | sides for model in models]
    return [changed_point(world, point, change) for point, change in zip(kept, given)]


def painted(options: dict[str, Any]) -> dict[str, Any]:
    return options | {"material": 0} if options.get("material") is False else options


def add_spline(world: World, **options: Any) -> Any:
    return part("world_add_spline")(world, points=line(world, [], options), **painted(options))


def set_spline(world: World, spline: int, **options: Any) -> None:
    points = line(world, stored(world, spline).points, options)
    part("world_set_spline")(world, spline, points=points, **painted(options))


def set_spline_point(world: World, spline: int, index: int, point: Any) -> None:
    points, index = stored(world, spline).points, to_whole(index, "index")
    if not 0 <= index < len(points):
        raise ArgumentError(f"index is {index}, but must be from 0 to {len(points) - 1}")
    part("world_set_spline_point")(world, spline, index, changed_point(world, {**points[index]}, point))


def splines(ground: Ground) -> list[int]:
    return list(ids(pinned(ground).next_spline))


def spline_at(ground: Ground, spline: int, t: float) -> Any:
    return part("spline_evaluate")(**stored(ground, spline), t=t, _names=ground)


def bore(
    world: World, spline: int | None = None, radius: float = 0, detach: float = 0, **options: Any
) -> Any:
    definition: dict[str, Any] = {} if spline is None else {**stored(world, spline), "bridges": None}
    definition["points"] = line(world, definition.get("points", []), options)
    return part("world_bore_spline_with")(world, **definition, radius=radius, detach=detach)
