"""The signatures of the calls that are more than one C function, which each language writes by hand.

Each passes on the options that it does not know, so a new field of a definition arrives by itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .model import Call, Json, Member, Type
from .values import NONE, Values

NUMBER, INTEGER, BOOL = Type("number"), Type("integer"), Type("bool")
TEXT, PATH, BYTES = Type("text"), Type("path"), Type("bytes")
POINT, BOX, RECT = (Type("tuple", of=f"karst_{name}") for name in ("point", "box", "rect"))
MATERIAL, KIND = Type("name", of="material"), Type("name", of="plant_kind")
WORLD, SNAPSHOT = Type("handle", of="karst_world"), Type("handle", of="karst_snapshot")
ON_WORLD, ON_SNAPSHOT = "karst_world", "karst_snapshot"


def many(item: Type) -> Type:
    return Type("list", item=item)


def by_name(item: Type) -> Type:
    return Type("map", item=item)


def either(*items: Type) -> Type:
    return Type("either", items=items)


def maybe(held: Type) -> Type:
    return replace(held, nullable=True)


def words(*choices: str) -> Type:
    return Type("choice", choices={word: i for i, word in enumerate(choices)})


def need(name: str, held: Type, doc: str = "") -> Member:
    return Member(name, held, doc, required=True)


def may(name: str, held: Type, doc: str = "", default: Json = None) -> Member:
    return Member(name, held, doc, default=default)


DETACH = may("detach", NUMBER, "Take out loose pieces of up to this volume.")


class Composites:
    def __init__(self, values: Values, calls: list[Call]) -> None:
        self.values = values
        self.parts = {call.function: call for call in reversed(calls)}

    def all(self) -> list[Call]:
        groups = [self.worlds, self.volume, self.strokes, self.splines, self.modifiers]
        groups += [self.lists, self.plants, self.sharing, self.files]
        return [call for group in groups for call in group()]

    def part(self, function: str) -> Call:
        return self.parts["karst_" + function]

    def options(self, function: str, *drop: str) -> list[Member]:
        """The options of a function, none of them required."""
        kept = (each for each in self.part(function).options if not each.hidden and each.name not in drop)
        return [replace(each, required=False) for each in kept]

    def record(self, name: str) -> Type:
        return Type("record", of=self.values.record("karst_" + name).name)

    def extended(self, struct: str, name: str, *more: Member) -> Type:
        record = self.values.record("karst_" + struct)
        kept = [each for each in record.members if each.name not in {other.name for other in more}]
        return self.values.invent("karst_" + name, [*kept, *more], record.doc)

    def like(self, function: str, *more: Member, **changes: Json) -> Call:
        """The signature of a function, in which `more` replace or join its options."""
        part = self.part(function)
        options = merged([*more, *(each for each in part.options if not each.hidden)])
        call = Call(part.owner, part.name, part.doc, part.args, options, part.result, library=part.library)
        return replace(call, **changes)

    def worlds(self) -> Iterator[Call]:
        preset = may("preset", self.values.scalar("karst_preset", ""), "The ground to start from.")
        seed = may("seed", INTEGER, "Picks one of the preset's worlds.", 1)
        layout = [replace(each, default=None) for each in self.options("world_create", "filter")]
        no_filter = may("no_filter", BOOL, "Mesh the samples without smoothing them.")
        options = [replace(preset, default="flat"), seed, *layout, no_filter]
        options += self.options("world_generate")
        yield Call("", "new", "Makes a world from a preset.", (), merged(options), WORLD)

        features = many(self.record("feature"))
        yield self.like(
            "world_generate", preset, seed, may("features", features, "Applied after the preset's."), args=(),
            doc="Applies a preset, a list of features or both, as one undo step.",
        )
        doc = "A preset's features for this landscape, to change and give to `generate`."
        yield Call(ON_SNAPSHOT, "preset_features", doc, (need("preset", preset.type),), (), features)
        yield self.like("snapshot_ores", doc="The world's rules of ore, as features for `generate`.")

        sides = [need("width", INTEGER, "Vertices along x."), need("height", INTEGER, "Vertices along z.")]
        info = self.extended("world_info", "info", *sides, need("version", INTEGER))
        yield Call(ON_SNAPSHOT, "info", "The world's size, range and layout.", result=info)

        ground_only = may("ground_only", BOOL, "The water stays, and follows the ground.")
        for name in ("undo", "redo"):
            yield Call(ON_WORLD, name, f"False if there is nothing to {name}.", (), (ground_only,), BOOL)
        steps = [need("undo", many(TEXT)), need("redo", many(TEXT)), need("bytes", INTEGER)]
        history = self.values.invent("karst_history", steps)
        yield Call(ON_WORLD, "history", "The steps' names, nearest first, and their memory.", result=history)

        doc = "Keeps bytes of your own in the world, as one undo step. None removes them."
        yield Call(ON_WORLD, "set_data", doc, (need("name", TEXT), need("data", maybe(BYTES))))
        yield Call(ON_SNAPSHOT, "data_names", "The names of all data, sorted.", result=many(TEXT))
        force = may("force", BOOL, "Replace the file that a world came from, though it has since changed.")
        saving = (*self.options("snapshot_save", "base"), force)
        yield self.like("snapshot_save", doc="Writes a world file, whole or not at all.", options=saving)
        doc = "Writes only what differs from `base`."
        args = (need("path", PATH), need("base", SNAPSHOT))
        changes = tuple(self.options("snapshot_save", "base", "in_place", "salvage"))
        yield Call(ON_SNAPSHOT, "save_changes", doc, args, changes)

    def volume(self) -> Iterator[Call]:
        box = (need("first", many(INTEGER)), need("size", many(INTEGER)))
        yield self.like("snapshot_read_samples", args=box)
        samples = self.part("world_write_samples").args[-1]
        yield self.like("world_write_samples", args=(*box, samples), options=(DETACH,))
        yield self.like("snapshot_read_sample", args=(need("index", many(INTEGER)), may("level", INTEGER)))

        hand = may("hand", by_name(either(BOOL, NUMBER)), "Start it empty. It gets held, wait and fire.")
        held = [may("held", BOOL, "The button is down."), may("elapsed", NUMBER, "Seconds since the last.")]
        ray = [each for each in self.part("aim_update").options if each.param == "def"]
        ball = self.values.invent("karst_aimed", [need("at", POINT), need("radius", NUMBER)])
        doc = "The ball that a hand tool would dig, if its ray meets ground within reach."
        yield Call(ON_SNAPSHOT, "aim", doc, (), (*ray, hand, *held), maybe(ball))

        place = (need("x", NUMBER), need("z", NUMBER))
        doc = "The paint of the nearest vertex, from 1 to 255 by material."
        yield Call(ON_SNAPSHOT, "weights", doc, place, (), by_name(INTEGER))
        rect = self.part("world_write_weights").args[0]
        weights = by_name(self.part("snapshot_read_weights").result)
        doc = "Sets the paint of some materials. The other blended ones share what is left of 255."
        yield self.like("world_write_weights", args=(rect, need("weights", weights)), doc=doc)
        yield self.like("snapshot_component_at", result=many(INTEGER), doc="A place's component: x and z.")

    def strokes(self) -> Iterator[Call]:
        # Scripts call KARST_TOOL_PAINT_ERASE the `erase` of `paint`.
        tools = list(self.values.choices("karst_tool"))
        paints = [tool.removeprefix("paint_") for tool in tools if tool.startswith("paint")]
        sculpts = [tool for tool in tools if not tool.startswith("paint")]
        image = may("image", either(PATH, many(many(NUMBER))), "A file, or rows of numbers from 0 to 1.")
        path = may("path", many(self.record("pointer")), "Points x, z. The brush `all` needs none.")
        shared = [path, may("invert", BOOL, "Does the tool's opposite."), image]
        shared += self.options("world_stroke", "tool")
        report = self.part("world_stroke").result
        for name, names in (("sculpt", sculpts), ("paint", paints)):
            options = merged([may("tool", words(*names), default=names[0]), *shared])
            doc = f"{name.title()}s the landscape, as one undo step."
            yield Call(ON_WORLD, name, doc, (), options, report)
        doc = "Opens a stroke that you move yourself. The tools of `paint` start with paint_ here."
        yield self.like("stroke_begin", image, doc=doc)
        row = [need(name, TEXT) for name in ("name", "call", "title", "help", "gesture")]
        tool = self.values.invent("karst_landscape_tool", [*row, need("options", many(TEXT))])
        yield Call("", "landscape_tools", "The tools of `sculpt` and `paint`.", result=many(tool))

    def splines(self) -> Iterator[Call]:
        point = self.record("spline_point")
        place = either(many(NUMBER), point)
        line = [
            may("points", many(place), "Each is x, y, z, or x, z on the ground, or has at, width, falloff."),
            may("width", NUMBER, "Of the level part, for points that do not say.", 6.0),
            may("falloff", NUMBER, "On each side, for points that do not say.", 8.0),
        ]
        spline = need("id", INTEGER)
        paint = may("material", either(MATERIAL, BOOL), "What it paints. False paints nothing.")
        points = replace(line[0], required=True)
        yield self.like("world_add_spline", points, *line[1:], paint, doc="Gives its id.")
        yield self.like("world_set_spline", *(replace(each, default=None) for each in line), paint)
        yield self.like("world_set_spline_point", args=(spline, need("index", INTEGER), need("point", place)))
        yield Call(ON_SNAPSHOT, "splines", "The ids of all splines.", result=many(INTEGER))
        doc = "A spline's line at `t`, which is i at point i."
        yield Call(ON_SNAPSHOT, "spline_at", doc, (spline, need("t", NUMBER)), (), point)
        more = (may("spline", INTEGER, "Follow this spline."), may("radius", NUMBER, "Or half the width."))
        doc, report = "Digs a round tunnel whose floor is a line.", self.part("world_bore_spline_with").result
        yield Call(ON_WORLD, "bore", doc, (), (*line, *more, DETACH), report)

    def modifiers(self) -> Iterator[Call]:
        yield Call(ON_SNAPSHOT, "modifiers", "The ids of all modifiers.", result=many(INTEGER))
        fields = {each.name: each for each in self.options("world_add_modifier")}
        doc = "Without it, `size` makes a box, `to` a capsule and `model` or `triangles` a mesh."
        more = [
            replace(fields["shape"], doc=doc),
            may("to", POINT, "The second end, in place of `reach`."),
            may("scale", either(NUMBER, POINT), "Along its own axes, or one number for all."),
            may("model", PATH, "An OBJ, STL, glTF or FBX file. JavaScript reads none."),
        ]
        options = tuple(replace(each, default=None) for each in merged([*more, *fields.values()]))
        yield self.like("world_add_modifier", *more, doc="Gives its id. A mesh must be closed.")
        yield self.like("world_set_modifier", options=options, doc="Another shape starts from its defaults.")
        always = ("name", "shape", "mode", "hidden", "at", "turn", "scale")
        members = self.values.record("karst_modifier_def").members
        optional = [replace(each, type=maybe(each.type)) for each in members if each.name not in always]
        found = maybe(self.extended("modifier_def", "modifier", *optional))
        yield self.like("snapshot_modifier", result=found, doc="Has only the values that its shape uses.")
        yield self.like("world_set_rule")

    def lists(self) -> Iterator[Call]:
        material = self.extended("material", "listed_material", need("id", INTEGER), need("built", BOOL))
        yield Call(ON_SNAPSHOT, "materials", "All materials, by rising id.", result=many(material))
        layer = self.extended("layer", "listed_layer", need("active", BOOL))
        yield Call(ON_SNAPSHOT, "layers", "The edit layers, from the base up.", result=many(layer))
        yield self.like("world_add_layer", result=TEXT, doc="Adds an active layer on top. Gives its name.")
        source = self.extended("source_def", "source", need("id", INTEGER))
        yield Call(ON_SNAPSHOT, "sources", "All springs and drains.", result=many(source))
        yield Call(ON_SNAPSHOT, "rules", "The ids of all rules.", result=many(INTEGER))

        depth = may("to", maybe(NUMBER), "The depth at which it ends. The last has none.")
        stratum = self.values.invent("karst_stratum", [need("material", MATERIAL), depth])
        parts = [may("surface", NUMBER), may("bedrock", MATERIAL), may("layers", many(stratum))]
        strata = self.values.invent("karst_listed_strata", parts)
        yield Call(ON_SNAPSHOT, "strata", "What lies under the landscape's surface.", result=strata)
        yield Call(ON_WORLD, "set_strata", "Changes what lies under the surface.", (), tuple(parts))

    def plants(self) -> Iterator[Call]:
        kinds = many(self.record("plant_kind"))
        yield Call(ON_SNAPSHOT, "plant_kinds", "All kinds of plant.", result=kinds)
        material = may("material", MATERIAL, "The only one that it grows on.")
        yield self.like("world_add_plant_kind", material)
        yield self.like("world_set_plant_kind", material)
        yield self.like("world_scatter", doc="Places `count` plants, or tries a `density`. Gives how many.")
        path = may("path", many(many(NUMBER)), "Points x, z to drag a circle along, in place of `at`.")
        at = may("at", POINT, "The centre of a ball.")
        kind = may("kind", KIND, "What to plant, unless `kinds` lists several.")
        shares = may("shares", many(NUMBER), "How often each of `kinds` is chosen against the others.")
        yield self.like("world_paint_plants", path, at, kind, shares, doc="Gives how many plants were added.")
        yield self.like("world_erase_plants", path, at, may("kind", KIND), doc="Gives how many were removed.")
        yield self.like("world_add_plant", need("at", many(NUMBER), "x, y, z, or x, z for the top floor."))
        yield self.like("world_move_plant", may("at", many(NUMBER), "x, y, z, or x, z for the top floor."))
        which, plants = (may("kind", KIND), may("region", BOX)), many(self.record("plant"))
        yield Call(ON_SNAPSHOT, "plants", "The plants of a kind in a region, or all.", (), which, plants)
        yield Call(ON_SNAPSHOT, "plant_count", "How many `plants` would give.", (), which, INTEGER)
        lists = [need(name, plants) for name in ("added", "moved", "removed")]
        changes = self.values.invent("karst_plant_changes", lists)
        doc = "How the plants differ from those of `before`."
        yield Call(ON_SNAPSHOT, "plant_changes", doc, (need("before", SNAPSHOT),), (), changes)

    def sharing(self) -> Iterator[Call]:
        tools = many(self.values.scalar("karst_volume_tool", ""))
        yield self.like("server_create", may("tools", tools, "What players may use.", ["dig", "fill"]))
        doc = "Takes a packet. False for one that is damaged, a stranger's or too fast, which is ignored."
        yield self.like("server_receive", doc=doc, result=BOOL)
        yield self.like("replica_receive", doc=doc, result=BOOL)

    def files(self) -> Iterator[Call]:
        def formats(owner: str, name: str, doc: str, args: list[Member], options: list[Member]) -> Call:
            return Call(owner, name, doc, tuple(args), merged(options), NONE, library="karst-formats")

        paths = need("path", either(PATH, many(PATH)), "A heightmap, or its tiles.")
        reading, importing = self.options("heightmap_read"), self.options("world_import", "paint")
        paint = [
            may("weights", by_name(PATH), "A weight map for each material."),
            may("splat", PATH, "An image whose channels are weights."),
            may("materials", many(maybe(MATERIAL)), "The materials of those channels."),
        ]
        no_paint = may("no_paint", BOOL, "Do not paint by slope and height.")
        options = [*importing, no_paint, *paint, *reading]
        yield replace(formats("", "import", "Makes a world of a heightmap.", [paths], options), result=WORLD)
        for_worlds = ("spacing", "cell", "origin", "resample", "history", "context")
        options = [each for each in importing + reading if each.name not in for_worlds]
        doc = "Replaces the heights%s, and keeps the volume edits."
        yield formats(ON_WORLD, "import_heights", doc % "", [paths], options)
        yield formats(ON_WORLD, "import_region", doc % " in `rect`", [paths, need("rect", RECT)], options)
        flips = [each for each in importing if each.name.startswith("flip_")]
        yield formats(ON_WORLD, "import_paint", "Paints from weight maps or a splat map.", [], paint + flips)

        options = [
            may("engine", self.values.scalar("karst_engine", ""), "Write a folder with all that it needs."),
            may("mask", PATH, "Mesh: only the dug places, and here a mask of the holes that they fit."),
            may("max_gib", NUMBER, "Mesh: refuse a larger output.", 16),
            may("weights", either(MATERIAL, many(maybe(MATERIAL))), "Image: the paint of 1 to 4 materials."),
            may("holes", BOOL, "Image: the mask of holes."),
            may("erosion", self.values.scalar("karst_erosion_map", ""), "Image: one of erosion's maps."),
            *self.options("snapshot_export_mesh", "max_bytes"),
            *self.options("snapshot_export_heights", "rect"),
        ]
        doc = "Writes a mesh, an image or a list of plants, as the extension says, or an engine's folder."
        doc += " Reports on a mesh or a folder."
        export = formats(ON_SNAPSHOT, "export", doc, [need("path", PATH)], options)
        yield replace(export, result=maybe(self.part("snapshot_export_mesh").result))

        cut = may("cut", either(TEXT, by_name(NUMBER)), 'Cuts the world open along a plane, as "z=32".')
        picture = (cut, *self.options("snapshot_render_png", "cut_axis", "cut"))
        yield self.like("snapshot_render_png", name="render", options=picture, doc="Draws a PNG picture.")
        yield self.like("snapshot_render", options=picture, doc="Draws a picture: rows of sRGB and alpha.")


def merged(options: list[Member]) -> tuple[Member, ...]:
    """The first of each name."""
    return tuple(each for i, each in enumerate(options) if all(each.name != o.name for o in options[:i]))
