// Sculpting and painting.
import type { Engine } from "../engine.js";
import { mismatch, refuse } from "../errors.js";
import type { StrokeReport, World } from "../generated/api.js";
import { model, type Values } from "../model.js";
import { isGiven, isList } from "../options.js";
import { engineOf, modulePart, type OnKarst, type OnWorld, part, partOf } from "./parts.js";

interface ToolInfo {
  name: string;
  title: string;
  help: string;
  group: string;
  gesture: string;
  needsImage: boolean;
}

const toolNames = (): string[] => Object.keys(partOf("tool_describe").args?.[0].type.choices ?? {});

const describe = (engine: Engine, tool: unknown): ToolInfo => modulePart(engine, "tool_describe", { tool });

const callOf = (info: ToolInfo): string => (info.group === "paint" ? "paint" : "sculpt");

const optionsOf = (info: ToolInfo): string[] => model.option_sets[`${callOf(info)}.${info.name}`] ?? [];

/** Rows of numbers from 0 to 1 become a stencil. One that is a stencil already stays. */
function toStencil(image: unknown): unknown {
  if (!Array.isArray(image)) return image;
  const width = image[0]?.length;
  if (!width || image.some((row) => !isList(row) || row.length !== width))
    refuse("image must be a list of rows of numbers, all of one length");
  const values = image.flatMap((row: ArrayLike<number>) => Array.from(row));
  for (const value of values)
    if (!(value >= 0 && value <= 1)) mismatch("each number of image", "from 0 to 1", value);
  return {
    values: Uint16Array.from(values, (value) => Math.round(value * 65535)),
    width,
    height: image.length,
  };
}

/** An option that belongs only to other tools or brushes would be ignored, so it is refused. */
function checkUse(info: ToolInfo, options: Values): void {
  const brush =
    info.gesture === "brush" ? (model.option_sets[`brush.${options.brush ?? "circle"}`] ?? []) : [];
  const tables = Object.entries(model.option_sets).filter(([name]) => /^(sculpt|paint|brush)\./.test(name));
  const used = [...optionsOf(info), ...brush];
  for (const key in options)
    if (isGiven(options[key]) && !used.includes(key) && tables.some(([, names]) => names.includes(key)))
      refuse(`the tool ${info.name} has no use for ${key} here`);
}

function definition(world: World, tool: string, options: Values): Values {
  const info = describe(engineOf(world), tool);
  const def: Values = { ...options, tool, image: toStencil(options.image) };
  checkUse(info, options);
  if (optionsOf(info).includes("material") && options.material === undefined) refuse("material is missing");
  if (!def.image && (info.needsImage || def.brush === "alpha" || def.brush === "pattern"))
    refuse("image is missing");
  if (tool === "paste")
    def.sourceRect ??= part<{ vertices: object }>(def.source ?? world, "snapshot_info").vertices;
  return def;
}

const lacksAHeight = (def: Values): boolean =>
  def.tool === "ramp" && isGiven(def.height) !== isGiven(def.endHeight);

function strokeAlong(world: World, tool: string, options: Values): StrokeReport {
  const { invert, brush } = options;
  const points = options.path ?? (brush === "all" ? [[0, 0]] : undefined);
  if (!Array.isArray(points) || points.length === 0) refuse("path must be a list of one or more [x, z]");
  const path = points.map((point: unknown): Values => {
    if (!isList(point)) return { invert, ...(point as object) };
    if (point.length !== 2) mismatch("each point of path", "[x, z], or an object", point);
    return { x: point[0], z: point[1], invert };
  });
  const def = definition(world, tool, options);

  // A ramp with one typed height takes the ground's at its other end.
  if (lacksAHeight(def)) {
    const [name, { x, z }] = isGiven(def.height) ? ["endHeight", path[path.length - 1]] : ["height", path[0]];
    def[name] = world.height(x as number, z as number);
  }
  return part(world, "world_stroke", { ...def, path });
}

export const onKarst: OnKarst = {
  landscapeTools: (engine) =>
    toolNames().map((tool) => {
      const info = describe(engine, tool);
      const { name, title, help, gesture } = info;
      return { name, call: callOf(info), title, help, gesture, options: [...optionsOf(info)] };
    }),
};

export const onWorld: OnWorld = {
  sculpt: (world, options) => strokeAlong(world, options.tool ?? "raise", { ...options }),
  paint(world, options) {
    const { tool = "paint" } = options;
    return strokeAlong(world, tool === "paint" ? tool : `paint_${tool}`, { ...options });
  },
  beginStroke(world, options) {
    const def = definition(world, options.tool, { ...options });
    if (lacksAHeight(def)) refuse("a live ramp needs both height and endHeight, or neither");
    return part(world, "stroke_begin", def);
  },
};
