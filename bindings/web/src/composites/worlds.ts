// Making worlds, their history, and their files.
import { refuse } from "../errors.js";
import type { Feature, Info, Recipe, Snapshot, World } from "../generated/api.js";
import type { Values } from "../model.js";
import { checkNames, isList, namesOf } from "../options.js";
import {
  countUp,
  defined,
  modulePart,
  type OnKarst,
  type OnSnapshot,
  type OnWorld,
  part,
  partOf,
} from "./parts.js";

/** Lends `work` a recipe that holds a preset's features. */
function withRecipe<T>(start: Snapshot, preset: unknown, seed: unknown, work: (recipe: Recipe) => T): T {
  const context = start.context();
  const recipe = part<Recipe>(start, "recipe_create", { context, seed });
  context.close();
  try {
    part(recipe, "recipe_add_preset", { preset, snapshot: start });
    return work(recipe);
  } finally {
    recipe.close();
  }
}

function step(world: World, name: string, count: number, groundOnly?: boolean): boolean {
  if (count > 0) part(world, groundOnly ? `world_${name}_ground` : `world_${name}`);
  return count > 0;
}

export const onKarst: OnKarst = {
  create(engine, options) {
    const { preset = "flat", noFilter } = options;
    const suggested = modulePart<Values>(engine, "preset_suggest", { preset });
    const layout = { ...suggested, context: undefined, ...defined(options), filter: !noFilter };
    const world = modulePart<World>(engine, "world_create", layout);
    try {
      withRecipe(world, preset, options.seed ?? 1, (recipe) =>
        part(world, "world_generate", { ...options, recipe }),
      );
    } catch (error) {
      world.close();
      throw error;
    }
    world.clearHistory();
    return world;
  },
};

export const onSnapshot: OnSnapshot = {
  info(self) {
    const info = part<Info>(self, "snapshot_info");
    return { ...info, width: info.vertices.width, height: info.vertices.height, version: self.version() };
  },
  presetFeatures: (self, preset) =>
    withRecipe(self, preset, 0, (recipe) =>
      countUp((index) => part<Feature | null>(recipe, "recipe_feature", { index }, self)),
    ),
  ores: (self) => part(self, "snapshot_ores"),
  dataNames: (self) =>
    part<{ name: string }[]>(self, "snapshot_list_data")
      .map(({ name }) => name)
      .sort(),
  save: (self, options) => part(self, "snapshot_save_memory", options),
  saveChanges: (self, base, options) => part(self, "snapshot_save_memory", { ...options, base }),
};

export const onWorld: OnWorld = {
  generate(world, options) {
    const { preset, seed = 1, features = [] } = options;
    if (!preset && !options.features) refuse("give a preset, features or both");
    if (!isList(features)) refuse("features must be a list");
    const known = namesOf(partOf("recipe_add").options);
    withRecipe(world, preset ?? "flat", seed, (recipe) => {
      for (const feature of features)
        part(recipe, "recipe_add", checkNames("a feature", feature, known), world);
      part(world, "world_generate", { ...options, recipe });
    });
  },
  undo: (world, { groundOnly }) => step(world, "undo", world.undoCount(), groundOnly),
  redo: (world, { groundOnly }) => step(world, "redo", world.redoCount(), groundOnly),
  history: (world) => ({
    undo: countUp((away) => world.undoName(away)),
    redo: countUp((away) => world.redoName(away)),
    bytes: world.memory("history"),
  }),
  setData: (world, name, data) =>
    part(world, data === null ? "world_remove_data" : "world_set_data", { name, data }),
};
