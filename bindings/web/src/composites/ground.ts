// Samples, aiming, paint, materials, layers and sources.
import { mismatch, refuse } from "../errors.js";
import type { Layer, Rect, Snapshot, SourceDef } from "../generated/api.js";
import { constants } from "../generated/raw.js";
import type { Point } from "../native.js";
import { checkNames, isGiven, isList } from "../options.js";
import { byId, countUp, idsOf, type OnSnapshot, type OnWorld, part } from "./parts.js";

interface AimState {
  hit: object | null;
  ball: { at: Point; radius: number };
  wait: number;
  fire: boolean;
  wasHeld: boolean;
}

interface Strata {
  surface: number;
  bedrock: string;
  toDepth: number[];
  materials: string[];
  count: number;
}

function triple(name: string, value: ArrayLike<number>): number[] {
  return isList(value) && value.length === 3 ? Array.from(value) : mismatch(name, "[x, y, z]", value);
}

const boxOf = (first: ArrayLike<number>, size: ArrayLike<number>): number[] => [
  ...triple("first", first),
  ...triple("size", size),
];

function nearestVertex(self: Snapshot, x: number, z: number): Rect {
  const { origin, spacing, vertices } = self.info();
  const nearest = (steps: number, first: number, count: number): number =>
    Math.min(Math.max(Math.round(steps), first), first + count - 1);
  return {
    x: nearest((x - origin[0]) / spacing[0], vertices.x, vertices.width),
    z: nearest((z - origin[1]) / spacing[1], vertices.z, vertices.height),
    width: 1,
    height: 1,
  };
}

export const onSnapshot: OnSnapshot = {
  readSamples: (self, first, size) => part(self, "snapshot_read_samples", { box: boxOf(first, size) }),
  readSample(self, index, level) {
    const [x, y, z] = triple("index", index);
    return part(self, "snapshot_read_sample", { level: level ?? 0, x, y, z });
  },
  aim(self, options) {
    const { hand, held = false, elapsed = 0 } = options;
    if (options.held !== undefined && (!hand || options.elapsed === undefined))
      refuse("held needs hand and elapsed");
    const kept = { wasHeld: hand?.held, wait: hand?.wait };
    const state = part<AimState>(self, "aim_update", { ...options, ...kept, snapshot: self, held, elapsed });
    if (hand) Object.assign(hand, { held: state.wasHeld, wait: state.wait, fire: state.fire });
    return state.hit && { at: state.ball.at, radius: state.ball.radius };
  },
  weights(self, x, z) {
    const vertex = nearestVertex(self, x, z);
    const natural = self.materials().filter((each) => !each.built);
    const weights = natural.map(({ id, name }) => [name, self.readWeights(vertex, id)[0]] as const);
    return Object.fromEntries(weights.filter(([, weight]) => weight > 0));
  },
  componentAt(self, x, z) {
    const component = part<Rect>(self, "snapshot_component_at", { x, z });
    return [component.x, component.z];
  },
  materials: (self) =>
    byId((id) => self.material(id)).map(([id, each]) => ({
      ...each,
      id,
      built: id >= constants.KARST_FIRST_BUILT,
    })),
  layers: (self) =>
    countUp((position) => self.layerAt(position)).map((id) => {
      const layer = self.layer(id) as Layer;
      return { ...layer, active: layer.name === self.activeLayer() };
    }),
  sources: (self) =>
    idsOf((id) => self.nextSource(id)).map((id) => ({ ...(self.source(id) as SourceDef), id })),
  strata(self) {
    const { surface, bedrock, toDepth, materials, count } = part<Strata>(self, "snapshot_strata");
    const layers = materials
      .slice(0, count)
      .map((material, i) => ({ material, to: i < count - 1 ? toDepth[i] : null }));
    return { surface, bedrock, layers };
  },
};

export const onWorld: OnWorld = {
  writeSamples: (world, first, size, samples, options) =>
    part(world, "world_write_samples_with", {
      box: boxOf(first, size),
      samples,
      detach: options?.detach ?? 0,
    }),
  writeWeights(world, rect, weights) {
    if (typeof weights !== "object" || isList(weights))
      mismatch("weights", "an array for each material", weights);

    // In the order of their ids, since the order of the keys would change the rounding.
    const idOf = (name: string): number => world.findMaterial(name) ?? 0;
    const materials = Object.keys(weights).sort((one, other) => idOf(one) - idOf(other));
    part(world, "world_write_weights", { rect, materials, weights: materials.map((name) => weights[name]) });
  },
  addLayer: (world, options) => (world.layer(part<number>(world, "world_add_layer", options)) as Layer).name,
  setStrata(world, options) {
    const { layers } = options;
    if (layers === undefined) return part(world, "world_set_strata", options);
    const most = constants.KARST_MAX_STRATA;
    if (!isList(layers) || layers.length < 1 || layers.length > most)
      refuse(`layers must be a list of 1 to ${most}`);
    for (const [i, layer] of layers.entries())
      if (isGiven(checkNames("a stratum", layer, ["material", "to"]).to) !== i < layers.length - 1)
        refuse("every stratum but the last must have the depth `to`");
    const toDepth = Array.from({ length: most }, (_, i) => layers[i]?.to ?? 0);
    const materials = layers.map((layer) => layer.material);
    return part(world, "world_set_strata", { ...options, toDepth, materials, count: layers.length });
  },
};
