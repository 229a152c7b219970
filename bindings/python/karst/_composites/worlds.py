"""Making worlds, their history, their tables and their data."""

from __future__ import annotations

import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import raw
from .._calls import new_context, pinned
from .._errors import ArgumentError, ArgumentTypeError
from .._objects import CLASSES
from .._structs import is_mapping, to_list
from .._values import to_bool, wrong
from .common import ids, option_set, part, record, refuse_others, take

if TYPE_CHECKING:
    from .._api import Ground, World

EVERYWHERE = ("noise", "terraces", "caves", "ore")  # The features that need no place.


def context(**options: Any) -> Any:
    return new_context(**options)


def view(**options: Any) -> Any:
    made = part("view_create")(**options)
    made._keeps_arrays = options.get("keep_arrays", True)
    return made


def new(preset: str = "flat", seed: int = 1, no_filter: bool = False, **options: Any) -> Any:
    suggested = part("preset_suggest")(preset)
    layout = {name: suggested[name] for name in ("size", "spacing", "range")} | take(options, "world_create")
    world = part("world_create")(**layout, filter=not to_bool(no_filter, "no_filter"))
    generate(world, preset, seed, **options)
    world.clear_history()
    return world


def generate(world: World, preset: Any = None, seed: int = 1, features: Any = None, **options: Any) -> None:
    if preset is None and features is None:
        raise ArgumentTypeError("give a preset or features")
    with part("recipe_create")(seed, context=world.context()) as recipe:
        recipe.add_preset(preset or "flat", world)
        for feature in to_list(features or [], "features", "a list of dicts"):
            part("recipe_add")(recipe, _names=world, **checked_feature(feature))
        part("world_generate")(world, recipe, **options)


def checked_feature(feature: Any) -> dict[str, Any]:
    if not is_mapping(feature):
        raise wrong("each of features", "a dict", feature)
    given = {key: feature[key] for key in feature.keys() if feature[key] is not None}
    if "kind" not in given:
        raise ArgumentTypeError("kind is missing from a feature")
    kind = part("feature_describe")(given["kind"]).name
    allowed = option_set(f"feature.{kind}")
    refuse_others(given, ["kind", *allowed], f"the feature {kind}")
    is_everywhere = given.get("radius", math.inf if kind in EVERYWHERE else 0) == math.inf
    for name in ["at"] * (not is_everywhere) + ["to"] * ("to" in allowed):
        if name not in given:
            raise ArgumentTypeError(f"{name} is missing from the feature {kind}")
    return given


def as_used(feature: Any) -> Any:
    """With only the values that its kind uses, so that it can be given back."""
    used = {name: feature[name] for name in option_set(f"feature.{feature.kind}")}
    return record("feature", **used, kind=feature.kind)


def ores(ground: Ground) -> list[Any]:
    return [as_used(ore) for ore in part("snapshot_ores")(ground)]


def preset_features(ground: Ground, preset: str) -> list[Any]:
    ground = pinned(ground)
    features: list[Any] = []
    with part("recipe_create")(0, context=ground.context()) as recipe:
        recipe.add_preset(preset, ground)
        while feature := part("recipe_feature")(recipe, len(features), _names=ground):
            features.append(as_used(feature))
    return features


def info(ground: Ground) -> Any:
    ground = pinned(ground)
    about = part("snapshot_info")(ground)
    sides = {"width": about.vertices.width, "height": about.vertices.height}
    return record("info", **about, **sides, version=ground.version())


def step(world: World, name: str, possible: int, ground_only: bool) -> bool:
    function = part(f"world_{name}_ground" if to_bool(ground_only, "ground_only") else f"world_{name}")
    if possible:
        function(world)
    return bool(possible)


def undo(world: World, ground_only: bool = False) -> bool:
    return step(world, "undo", world.undo_count(), ground_only)


def redo(world: World, ground_only: bool = False) -> bool:
    return step(world, "redo", world.redo_count(), ground_only)


def history(world: World) -> Any:
    return record(
        "history",
        undo=[world.undo_name(i) for i in range(world.undo_count())],
        redo=[world.redo_name(i) for i in range(world.redo_count())],
        bytes=world.memory("history"),
    )


def set_data(world: World, name: str, data: Any) -> None:
    if data is None:
        world.remove_data(name)
    else:
        part("world_set_data")(world, name, data)


def data_names(ground: Ground) -> list[str]:
    return sorted(item.name for item in part("snapshot_list_data")(ground))


def save(ground: Ground, path: Any, force: bool = False, **options: Any) -> None:
    """Only a world knows which file it came from."""
    if not isinstance(ground, CLASSES["karst_world"]):
        part("snapshot_save")(ground, path, **options)
        return
    part("world_save")(ground, path, force=force, **options)
    if "base" not in options:  # From now on its art is looked for where it will be when the file is opened.
        part("world_set_folder")(ground, os.path.join(Path(os.fsdecode(path)).absolute().parent, ""))


def save_changes(ground: Ground, path: Any, base: Ground | None, **options: Any) -> None:
    if base is None:
        raise wrong("base", "a world", base)
    save(ground, path, base=base, **options)


def materials(ground: Ground) -> list[Any]:
    ground = pinned(ground)
    found = ((i, part("snapshot_material")(ground, i)) for i in range(1, 256))
    built = raw.KARST_FIRST_BUILT
    return [record("listed_material", **each, id=i, built=i >= built) for i, each in found if each]


def layers(ground: Ground) -> list[Any]:
    ground = pinned(ground)
    found = [part("snapshot_layer")(ground, ground.layer_at(i)) for i in range(ground.layer_count())]
    return [record("listed_layer", **each, active=each.name == ground.active_layer()) for each in found]


def add_layer(world: World, **options: Any) -> Any:
    if options.get("name") == "":
        raise ArgumentError("name is empty")
    return part("snapshot_layer")(world, part("world_add_layer")(world, **options)).name


def sources(ground: Ground) -> list[Any]:
    ground = pinned(ground)
    return [record("source", **part("snapshot_source")(ground, i), id=i) for i in ids(ground.next_source)]


def strata(ground: Ground) -> Any:
    held = part("snapshot_strata")(ground)
    depths = [*held.to_depth[: held.count - 1], None]
    found = [record("stratum", material=name, to=to) for name, to in zip(held.materials, depths)]
    return record("listed_strata", surface=held.surface, bedrock=held.bedrock, layers=found)


def set_strata(world: World, layers: Any = None, **options: Any) -> None:
    if layers is not None:
        layers = to_list(layers, "layers", "a list of strata")
        if not 1 <= len(layers) <= raw.KARST_MAX_STRATA or not all(map(is_mapping, layers)):
            raise ArgumentError(f"layers must be a list of 1 to {raw.KARST_MAX_STRATA} dicts")
        rows = [dict(layer) for layer in layers]
        for i, row in enumerate(rows):
            refuse_others(row, ["material", "to"], "a stratum")
            if row.get("material") is None:
                raise ArgumentTypeError("material is missing from a stratum")
            if (row.get("to") is None) != (i == len(rows) - 1):
                raise ArgumentError("every stratum but the last must have the depth 'to'")
        depths = [row["to"] for row in rows[:-1]]
        options["to_depth"] = depths + [0.0] * (raw.KARST_MAX_STRATA - len(depths))
        options |= {"materials": [row["material"] for row in rows], "count": len(rows)}
    part("world_set_strata")(world, **options)
