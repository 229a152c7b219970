// Roads, river beds and bored tunnels.
import { mismatch, refuse } from "../errors.js";
import type { Snapshot, SplineDef, SplinePoint } from "../generated/api.js";
import type { Values } from "../model.js";
import { checkNames, isList } from "../options.js";
import { defined, idsOf, type OnSnapshot, type OnWorld, part } from "./parts.js";

interface Line {
  points?: readonly unknown[];
  width?: number;
  falloff?: number;
}

const find = (self: Snapshot, id: number): SplineDef =>
  self.spline(id) ?? refuse(`the world has no spline with the id ${id}`);

/** A place, or an object with `at`, `width` and `falloff`. What it does not give stays as in `old`. */
function toPoint(self: Snapshot, given: unknown, old: Partial<SplinePoint>): Values {
  const isPlace = isList(given) || (typeof given === "object" && given !== null && "x" in given);
  const point = isPlace ? { at: given } : defined(checkNames("a point", given, ["at", "width", "falloff"]));
  const { at } = point;
  if (!isList(at) || at.length !== 2) return { ...old, ...point };
  const [x, z] = Array.from(at) as number[];
  return { ...old, ...point, at: [x, self.heightUnderSplines(x, z), z] };
}

/** The points after a change. As many new points as old ones keep the old widths. */
function toPoints(self: Snapshot, { points, width, falloff }: Line, old: SplinePoint[] = []): Values[] {
  if (points ? !Array.isArray(points) : old.length === 0) mismatch("points", "a list", points);
  return (points ?? old.map((point) => point.at)).map((point, i, all) => {
    const before: Partial<SplinePoint> = old[all.length === old.length ? i : 0] ?? {};
    return toPoint(self, point, { width: width ?? before.width, falloff: falloff ?? before.falloff });
  });
}

const painted = (options: { material?: unknown }): object =>
  options.material === false ? { ...options, material: null } : options;

export const onSnapshot: OnSnapshot = {
  splines: (self) => idsOf((id) => self.nextSpline(id)),
  splineAt: (self, id, t) => part(self, "spline_evaluate", { ...find(self, id), t }),
};

export const onWorld: OnWorld = {
  addSpline: (world, options) =>
    part(world, "world_add_spline", { ...painted(options), points: toPoints(world, options) }),
  setSpline: (world, id, options) =>
    part(world, "world_set_spline", {
      ...painted(options),
      id,
      points: toPoints(world, options, find(world, id).points),
    }),
  setSplinePoint(world, id, index, point) {
    const { points } = find(world, id);
    const old = points[index] ?? mismatch("index", `from 0 to ${points.length - 1}`, index);
    part(world, "world_set_spline_point", { id, index, point: toPoint(world, point, old) });
  },
  bore(world, options) {
    const stored = options.spline === undefined ? undefined : find(world, options.spline);
    const points = toPoints(world, options, stored?.points);
    const sizes = { radius: options.radius ?? 0, detach: options.detach ?? 0 };
    return part(world, "world_bore_spline_with", {
      ...stored,
      ...defined(options),
      points,
      ...sizes,
      bridges: null,
    });
  },
};
