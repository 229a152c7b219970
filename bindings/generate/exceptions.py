"""Where Lua's names and habits differ from what the conventions make of the C headers."""

from __future__ import annotations

from dataclasses import dataclass, field

from .model import Json, Type

EVERYWHERE = [["-inf"] * 3, ["inf"] * 3]

# Functions that only the raw layer has, by header or by name, and why.
RAW_ONLY = {
    "params.h": "it serves the tables that bindings are made from",
    "files.h": "the language has its own files",
    "image.h": "the language has its own images",
    "surface.h": "it serves renderers and exporters, and a material's `texture` is a path",
    "model.h": "it serves renderers and exporters, and a kind's `model` is a path",
    "renderer.h": "it needs the host's own OpenGL context",
    "task.h": "the language has its own threads",
    "karst_world_unsubscribe": "each language keeps its listeners in its own way",
    "karst_piece_retain": "a piece is copied whole",
    "karst_piece_release": "a piece is copied whole",
    "karst_nav_path_free": "a path is copied whole",
    "karst_world_set_progress": "its callback outlives the call, so each language keeps it in its own way",
    "karst_result_name": "errors are exceptions",
    "karst_context_allocate": "the language has its own memory",
    "karst_context_for_each": "the language has its own threads",
}

FREED_BY = {"karst_save": "karst_save_finish"}

HANDLE_DOCS = {
    "karst_context": "Worker threads, a log and caches, which worlds may share.",
    "karst_world": "Terrain that can be edited, with its history.",
    "karst_snapshot": "One state of a world. It never changes, and any number of threads may read it.",
    "karst_view": "Keeps meshes to draw and stand on up to date as the world changes and viewers move.",
    "karst_nav": "Keeps a navigation mesh up to date near anchors, and finds paths on it.",
    "karst_stroke": "A stroke of a landscape tool that is still going on.",
    "karst_recipe": "A list of features for the generator.",
}

# Integers with these names, or with one as their last word, are ids that go by name.
NAMED = {
    "material": ["material", "materials", "heir", "only", "cover", "bedrock", "within"],
    "plant_kind": ["kind", "kinds"],
}

# Structs that come by the thousand, in typed arrays rather than lists.
BULK = {"karst_packed_vertex", "karst_plant_instance"}

# The axes of an array whose length has these factors, where they do not run from fastest to slowest.
AXES: dict[tuple[str, ...], tuple[str, ...]] = {
    ("width", "height", "depth"): ("height", "depth", "width"),
}

ARRAYS = Type("choice", "uint32_t", choices={"plain": 1, "packed": 2, "both": 3})
COLOR = Type("list", item=Type("integer", "uint8_t"), count=4, rest=(255,))
AMOUNTS = Type("amounts", "double", "material", count=256)

# Changes to the Member that a field becomes. A list makes several members of it.
FIELDS: dict[str, dict[str, Json] | list[dict[str, Json]]] = {
    "karst_aim.shape": {"name": "ball"},
    "karst_aim.held": {"name": "was_held"},
    "karst_blocks_def.to": {"follows": "at"},
    "karst_body.a": {"name": "at"},
    "karst_body.b": {"name": "to", "follows": "at"},
    "karst_dirty.component_x": {"name": "x"},
    "karst_dirty.component_z": {"name": "z"},
    "karst_dirty.kinds": [
        {"name": "heights", "type": Type("bool", "uint32_t", bit=2), "doc": "Heights or holes changed."},
        {"name": "weights", "type": Type("bool", "uint32_t", bit=8), "doc": "Paint changed."},
        {"name": "tint", "type": Type("bool", "uint32_t", bit=256), "doc": "The tint changed."},
    ],
    "karst_edit_report.change_m3": {"name": "volume", "doc": "The ground added, or for a dig removed."},
    "karst_edit_report.material_change_m3": {"name": "materials", "type": AMOUNTS, "doc": "By material."},
    "karst_extract_def.level": {"selects": {"levels": "one"}},
    "karst_extract_def.eye": {"selects": {"levels": "eye"}},
    "karst_extract_def.arrays": {"type": ARRAYS, "default": "plain", "doc": "Which vertex arrays."},
    "karst_generate_def.cache_folder": {"name": "cache"},
    **{f"karst_{kind}_def.memory_bytes": {"name": "memory"} for kind in ("open", "read", "world")},
    **{f"karst_{kind}_def.scratch_path": {"name": "scratch"} for kind in ("open", "read", "world")},
    "karst_mover.ground_normal": {"name": "normal", "only_if": "grounded"},
    "karst_mover.ground_material": {"name": "material"},
    "karst_outcome.material_change_m3": {"name": "materials", "type": AMOUNTS},
    "karst_obstacle.id": {"default": 0, "supply": True},
    "karst_obstacle.to": {"follows": "at"},
    "karst_obstacle.third": {"follows": "at"},
    "karst_obstacle.size_m": {"default": [0, 0, 0], "supply": True},
    "karst_obstacle.rotation": {"default": [0, 0, 0, 1], "supply": True},
    "karst_obstacle.radius_m": {"default": 0, "supply": True},
    "karst_picture_def.has_eye": {"hidden": True},
    "karst_picture_def.has_target": {"hidden": True},
    "karst_picture_def.has_sun_from": {"hidden": True},
    "karst_picture_def.has_sun_height": {"hidden": True},
    "karst_picture_def.has_haze": {"hidden": True},
    "karst_picture_def.has_clouds": {"hidden": True},
    "karst_piece.material_m3": {"name": "materials", "type": AMOUNTS, "doc": "By material."},
    "karst_ray.direction": {"name": "dir"},
    "karst_ray.max_m": {"default": "inf", "supply": True},
    "karst_restore_volume_def.snapshot": {"name": "from"},
    "karst_shape.kind": {"doc": "Without it, `size` makes a box and `to` a capsule."},
    "karst_shape.flags": [],
    "karst_shape.at": {"required": True},
    "karst_spline_point.width_m": {"default": 6.0, "supply": True},
    "karst_spline_point.falloff_m": {"default": 8.0, "supply": True},
    "karst_sync_status.material_change_m3": {"name": "materials", "type": AMOUNTS},
    "karst_view_def.arrays": {"type": ARRAYS, "default": "plain", "doc": "Which vertex arrays."},
    "karst_world_info.edits": {"only_if": "has_volume_edits"},
}


@dataclass(frozen=True)
class Row:
    """Changes to the call that a function becomes. Members go by the names that they end up with."""

    name: str = ""
    module: bool = False  # A function of the module, though it takes an object first.
    subject: str = ""  # The parameter that is the object, if not the first.
    names: dict[str, str] = field(default_factory=dict)  # By C parameter, or "" for its result.
    options: bool = False  # All its arguments go by name.
    required: tuple[str, ...] = ()
    defaults: dict[str, Json] = field(default_factory=dict)
    fixed: dict[str, Json] = field(default_factory=dict)
    follows: dict[str, str] = field(default_factory=dict)
    null: tuple[str, ...] = ()  # C parameters that get NULL.
    drop: tuple[str, ...] = ()
    pick: str = ""
    renames: dict[str, str] = field(default_factory=dict)
    negates: tuple[str, ...] = ()
    value: bool = False  # Its bool is a result, and does not say whether there is one.
    or_nothing: bool = False  # The array that it gives may be NULL, which is then no result.
    whole: bool = False  # It starts from the defaults, and not from what the world has.
    hidden: bool = False


REMOVES = Row(negates=("volume", "materials"))
MOVER_RESULTS: tuple[str, ...] = ("normal", "material", "hit_wall", "hit_roof", "squeezed", "buried")
MOVER_RESULTS += ("ground_obstacle", "hit_obstacle")

# A list makes several calls of one function. A composite hides the call that has its name.
CALLS: dict[str, Row | list[Row]] = {
    "karst_context_limit_colliders": [Row(), Row(module=True, name="limit_colliders")],
    "karst_file_check": Row("check"),
    "karst_heightmap_read": Row("read_heightmap"),
    "karst_heightmap_read_memory": Row("read_heightmap_memory"),
    "karst_heightmap_read_tiles": Row("read_heightmap_tiles"),
    "karst_nav_create": Row("navigation"),
    "karst_nav_find_path": Row(or_nothing=True),
    "karst_nav_nearest": Row(options=True, names={"point": "at"}, defaults={"max": 16}),
    "karst_save_poll": Row(value=True, names={"": "finished"}),
    "karst_save_start": Row("start_save", drop=("progress",)),
    "karst_snapshot_closest_point": Row(options=True, names={"point": "at"}, defaults={"max": "inf"}),
    "karst_snapshot_compare": Row(subject="after"),
    "karst_snapshot_compare_plants": Row(
        subject="after", names={"tile_changed": "tiles", "plant_changed": "plants"}
    ),
    "karst_snapshot_compare_cover": Row(subject="after"),
    "karst_snapshot_cover": Row(defaults={"share": 1.0}),
    "karst_snapshot_diff": Row(subject="after"),
    "karst_snapshot_dirty": Row(subject="after"),
    "karst_snapshot_extract_water": Row(defaults={"region": EVERYWHERE}),
    "karst_snapshot_find_path": Row(or_nothing=True),
    "karst_snapshot_find_stand": Row(options=True, names={"point": "at"}, defaults={"max": 16}),
    "karst_snapshot_material_at": Row(names={"": "material"}),
    "karst_snapshot_move": Row(names={"motion": "by"}, drop=MOVER_RESULTS),
    "karst_snapshot_overlap": Row(renames={"distance": "depth"}),
    "karst_snapshot_plant_tiles": Row(defaults={"box": EVERYWHERE}),
    "karst_snapshot_read_overview": Row(required=("rect",), defaults={"material": 0}),
    "karst_snapshot_render": Row("render_pixels", drop=("cut_axis", "cut")),
    "karst_snapshot_save_memory": Row(drop=("stamp", "in_place")),
    "karst_snapshot_sweep": Row(names={"direction": "dir"}, defaults={"max": "inf"}),
    "karst_snapshot_water_at": [
        Row(),
        Row("water_level", pick="level"),
        Row("water_depth", pick="depth"),
        Row("water_velocity", pick="velocity"),
    ],
    "karst_snapshot_water_volume": Row(defaults={"box": EVERYWHERE}),
    "karst_stroke_begin": Row("begin_stroke"),
    "karst_version": Row(hidden=True),
    "karst_view_create": Row("view"),
    "karst_world_add_material": Row(required=("name",)),
    "karst_world_add_plant_kind": Row(required=("name",)),
    "karst_world_add_source": [
        Row("add_spring", fixed={"kind": "spring"}),
        Row("add_drain", fixed={"kind": "drain"}, defaults={"level": "-inf"}),
    ],
    "karst_world_clear_plants": Row(
        options=True, names={"box": "region"}, defaults={"kind": 0, "region": EVERYWHERE}
    ),
    "karst_world_clear_water": Row(defaults={"box": EVERYWHERE}),
    "karst_world_confine": Row(defaults={"confined": True}),
    "karst_world_detach": REMOVES,
    "karst_world_dig": REMOVES,
    "karst_world_fill_basin": Row(hidden=True),
    "karst_world_fill_basin_with": Row("fill_basin"),
    "karst_world_from_snapshot": Row("copy"),
    "karst_world_import": Row("to_world"),
    "karst_world_load": [
        Row(fixed={"kind": "world"}, drop=("base",)),
        Row("load_changes", fixed={"kind": "changes"}),
    ],
    "karst_world_open": Row("open"),
    "karst_world_open_memory": Row("open_memory"),
    "karst_world_pour": Row(options=True),
    "karst_world_remove_blocks": REMOVES,
    "karst_world_remove_material": Row(defaults={"heir": 0}),
    "karst_world_remove_water": Row(options=True, defaults={"volume": "inf"}),
    "karst_world_resample": Row(follows={"height": "width"}),
    "karst_world_revert": Row(names={"snapshot": "other"}),
    "karst_world_save_in_place": Row(drop=("base", "in_place")),
    "karst_world_select_components": Row(defaults={"selected": True}),
    "karst_world_set_component_size": Row(defaults={"sections": 1}),
    "karst_world_set_modifier": Row(whole=True),
    "karst_world_set_place": [Row(required=("transform",)), Row("clear_place", null=("place",))],
    "karst_world_set_source": Row(drop=("kind",)),
    "karst_world_start_water": Row(defaults={"steps": 1}),
    "karst_world_bore_spline_with": Row(hidden=True, negates=REMOVES.negates),
    "karst_world_write_samples_with": Row(hidden=True),
    "karst_world_tick_water": Row(defaults={"steps": 1}),
}

# These are only parts of composites.
for part in """
    aim_update feature_describe preset_suggest snapshot_list_data snapshot_render_png spline_evaluate
    tool_describe volume_tool_describe world_bore_spline world_create world_create_preset
    world_import_splat world_import_weights world_redo_ground world_stroke world_undo_ground
""".split():
    CALLS["karst_" + part] = Row(hidden=True)
