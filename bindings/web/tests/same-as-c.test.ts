// The package against the karst program of the same tree: the same calls must give the same worlds.
import { deepEqual, equal, notEqual, ok } from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { load, type World } from "karst";
import { checkout, lua, newFolder, settle } from "./support.js";

const karst = await load();

test("opens C's compressed save, digs, meshes, undoes and saves to C's hashes", () => {
  const folder = newFolder();
  const printed = lua(
    `local w = karst.new{ preset = "hills", size = 65, seed = 3 }
     w:dig{ at = { 20, w:height(20, 20), 20 }, radius = 3 }
     w:save("start.karst")
     print(w:hash())
     print(("%.17g"):format(w:dig{ at = { 32, w:height(32, 32), 32 }, radius = 2.5 }.volume))
     print(w:hash())
     print(w:export("dug.glb", { level = 0 }).triangles)`,
    folder,
  );
  const [start, volume, dug, triangles] = printed.split("\n");
  const file = readFileSync(join(folder, "start.karst"));
  ok(file.includes(Buffer.from("28b52ffd", "hex")), "the file holds a zstd frame");

  const world = karst.open(file);
  equal(world.hash(), start);
  equal(world.dig({ at: [32, world.height(32, 32), 32], radius: 2.5 }).volume, Number(volume));
  equal(world.hash(), dug);
  equal(
    world.extract({ level: 0 }).reduce((sum, mesh) => sum + mesh.indices.length / 3, 0),
    Number(triangles),
  );
  writeFileSync(join(folder, "dug.karst"), world.save());
  ok(world.undo());
  equal(world.hash(), start);
  equal(lua(`karst.check("dug.karst") print(karst.open("dug.karst"):hash())`, folder), dug);
});

// Each step in Lua, and in JavaScript. Together they use each composite that edits.
const STEPS: [string, (w: World) => unknown][] = [
  [
    `w:fill{ at = {9, 2, 9}, size = {4, 3, 2}, turn = {0, 30, 0}, material = "rock" }`,
    (w) => w.fill({ at: [9, 2, 9], size: [4, 3, 2], turn: [0, 30, 0], material: "rock" }),
  ],
  [
    `w:dig{ at = {20, 0, 20}, to = {30, -2, 24}, radius = 3 }`,
    (w) => w.dig({ at: [20, 0, 20], to: { x: 30, y: -2, z: 24 }, radius: 3 }),
  ],
  [
    `w:dig(w:aim{ from = {5, 9, 30}, dir = {0, -1, 0}, radius = 1.5 })`,
    (w) => w.dig(w.aim({ from: [5, 9, 30], dir: [0, -1, 0], radius: 1.5 }) as never),
  ],
  [`w:place_blocks{ at = {4, 0, 4} }`, (w) => w.placeBlocks({ at: [4, 0, 4] })],
  [
    `w:add_material{ name = "øre", color = {220, 170, 40}, hardness = 6 }`,
    (w) => w.addMaterial({ name: "øre", color: [220, 170, 40], hardness: 6 }),
  ],
  [`w:set_material("øre", { texture = "a.png" })`, (w) => w.setMaterial("øre", { texture: "a.png" })],
  [
    `w:set_strata{ layers = { { material = "sand", to = 2 }, { material = "øre" } } }`,
    (w) => w.setStrata({ layers: [{ material: "sand", to: 2 }, { material: "øre" }] }),
  ],
  [
    `w:write_weights({0, 0, 2, 1}, { snow = {255, 9} })`,
    (w) => w.writeWeights([0, 0, 2, 1], { snow: [255, 9] }),
  ],
  [
    `w:write_samples({8, 8, 8}, {1, 1, 2}, {65283, 65283})`,
    (w) => w.writeSamples([8, 8, 8], [1, 1, 2], [65283, 65283]),
  ],
  [`w:add_layer{ name = "Hill" }`, (w) => w.addLayer({ name: "Hill" })],
  [
    `w:sculpt{ path = { {45, 45}, {52, 40} }, radius = 9, amount = 2 }`,
    (w) =>
      w.sculpt({
        path: [
          [45, 45],
          [52, 40],
        ],
        radius: 9,
        amount: 2,
      }),
  ],
  [
    `w:sculpt{ tool = "flatten", path = { {45, 45} }, radius = 3, height = 1 }`,
    (w) => w.sculpt({ tool: "flatten", path: [[45, 45]], radius: 3, height: 1 }),
  ],
  [
    `w:sculpt{ tool = "stamp", path = { {50, 12} }, image = { {0, 1}, {0.5, 0.25} } }`,
    (w) =>
      w.sculpt({
        tool: "stamp",
        path: [[50, 12]],
        image: [
          [0, 1],
          [0.5, 0.25],
        ],
      }),
  ],
  [
    `w:sculpt{ tool = "noise", brush = "all", amount = 0.2, seed = 5 }`,
    (w) => w.sculpt({ tool: "noise", brush: "all", amount: 0.2, seed: 5 }),
  ],
  [
    `w:paint{ tool = "rule", material = "rock", brush = "all", min_slope = 20 }`,
    (w) => w.paint({ tool: "rule", material: "rock", brush: "all", minSlope: 20 }),
  ],
  [`w:set_layer("Hill", { strength = 0.5 })`, (w) => w.setLayer("Hill", { strength: 0.5 })],
  [
    `w:add_spline{ points = { {4, 55}, {30, 50}, {60, 58} }, width = 4, material = "sand" }`,
    (w) =>
      w.addSpline({
        points: [
          [4, 55],
          [30, 50],
          [60, 58],
        ],
        width: 4,
        material: "sand",
      }),
  ],
  [
    `w:set_spline_point(1, 2, { at = {30, 53}, width = 3 })`,
    (w) => w.setSplinePoint(1, 1, { at: [30, 53], width: 3 }),
  ],
  [`w:set_spline(1, { falloff = 3 })`, (w) => w.setSpline(1, { falloff: 3 })],
  [
    `w:bore{ points = { {10, -9, 40}, {25, -9, 42} }, radius = 1.5 }`,
    (w) =>
      w.bore({
        points: [
          [10, -9, 40],
          [25, -9, 42],
        ],
        radius: 1.5,
      }),
  ],
  [
    `w:generate{ seed = 2, features = { { kind = "boulder", at = {40, 0, 30}, material = "øre" } } }`,
    (w) => w.generate({ seed: 2, features: [{ kind: "boulder", at: [40, 0, 30], material: "øre" }] }),
  ],
  [
    `w:add_plant_kind{ name = "fern", material = "grass" }`,
    (w) => w.addPlantKind({ name: "fern", material: "grass" }),
  ],
  [
    `w:scatter{ kind = "fern", count = 40, seed = 2, region = {0, 0, 60, 40} }`,
    (w) => w.scatter({ kind: "fern", count: 40, seed: 2, region: [0, 0, 60, 40] }),
  ],
  [
    `w:paint_plants{ kind = "bush", path = { {5, 20}, {15, 10}, {40, 8} }, density = 0.2 }`,
    (w) =>
      w.paintPlants({
        kind: "bush",
        path: [
          [5, 20],
          [15, 10],
          [40, 8],
        ],
        density: 0.2,
      }),
  ],
  [`w:erase_plants{ at = {15, 0, 10}, radius = 6 }`, (w) => w.erasePlants({ at: [15, 0, 10], radius: 6 })],
  [`w:add_plant{ kind = "pine", at = {58, 30} }`, (w) => w.addPlant({ kind: "pine", at: [58, 30] })],
  [
    `w:move_plant(w:add_plant{ kind = "pine", at = {57, 31} }, { at = {58, 33}, turn = 40 })`,
    (w) => w.movePlant(w.addPlant({ kind: "pine", at: [57, 31] }), { at: [58, 33], turn: 40 }),
  ],
  [
    `w:paint_plants{ kinds = {"bush", "boulder"}, shares = {2, 1}, path = { {10, 30} }, density = 0.2 }`,
    (w) => w.paintPlants({ kinds: ["bush", "boulder"], shares: [2, 1], path: [[10, 30]], density: 0.2 }),
  ],
  [`w:pour{ at = {21, -1, 20}, volume = 12 }`, (w) => w.pour({ at: [21, -1, 20], volume: 12 })],
  [
    `w:add_spring{ at = {20, -1, 20}, rate = 2 } w:flow(1)`,
    (w) => [w.addSpring({ at: [20, -1, 20], rate: 2 }), w.flow(1)],
  ],
  [
    `w:add_rule{ material = "snow", min_height = 0.5 }`,
    (w) => w.addRule({ material: "snow", minHeight: 0.5 }),
  ],
  [
    `w:set_rule(w:rules()[1], { kind = "pine", density = 0.1 })`,
    (w) => w.setRule(w.rules()[0], { kind: "pine", density: 0.1 }),
  ],
  [
    `w:add_modifier{ mode = "carve", at = {40, -1, 40}, to = {50, -2, 44}, radius = 2, material = "sand" }`,
    (w) => w.addModifier({ mode: "carve", at: [40, -1, 40], to: [50, -2, 44], radius: 2, material: "sand" }),
  ],
  [`w:set_modifier(1, { to = {44, 0, 50} })`, (w) => w.setModifier(1, { to: { x: 44, y: 0, z: 50 } })],
  [
    `w:set_modifier(1, { shape = "spire", scale = 0.5, mode = "add" })`,
    (w) => w.setModifier(1, { shape: "spire", scale: 0.5, mode: "add" }),
  ],
  [
    `w:add_modifier{ at = {9, 0, 50}, size = {4, 3, 2} }`,
    (w) => w.addModifier({ at: [9, 0, 50], size: [4, 3, 2] }),
  ],
  [
    `road = w:add_spline{ points = {{4, 5, 58}, {30, 5, 58}, {60, -9, 58}}, bridges = {1}, tunnel_under = 3 }`,
    (w) => {
      const points = [4, 30, 60].map((x) => [x, x < 60 ? 5 : -9, 58]);
      w.addSpline({ points, bridges: [0], tunnelUnder: 3 });
    },
  ],
  [
    `w:set_spline(road, { bridges = {}, material = false })`,
    (w) => w.setSpline(w.splines().at(-1) as number, { bridges: [], material: false }),
  ],
  [
    `w:sculpt{ tool = "hydraulic", brush = "all", feature_size = 16 }`,
    (w) => w.sculpt({ tool: "hydraulic", brush: "all", featureSize: 16 }),
  ],
  [
    `w:sculpt{ tool = "ramp", path = { {45, 45}, {60, 30} }, end_height = 3 }`,
    (w) =>
      w.sculpt({
        tool: "ramp",
        path: [
          [45, 45],
          [60, 30],
        ],
        endHeight: 3,
      }),
  ],
  [
    `w:paint{ tool = "tint", path = { {9, 9} }, color = {200, 90, 40} }`,
    (w) => w.paint({ tool: "tint", path: [[9, 9]], color: [200, 90, 40] }),
  ],
  [`w:set_sky{ sun_from = 90 }`, (w) => w.setSky({ sunFrom: 90 })],
  [
    `w:generate{ features = { { kind = "ore", material = "øre" } } }`,
    (w) => w.generate({ features: [{ kind: "ore", material: "øre" }] }),
  ],
  [`w:clear_erosion()`, (w) => w.clearErosion()],
  [`w:set_data("note", "\\0\\1\\255")`, (w) => w.setData("note", Uint8Array.of(0, 1, 255))],
];

test("each kind of edit gives the hash that it gives in Lua, and undoes to the start", () => {
  const script = STEPS.map(([step]) => `${step} print(w:hash())`).join("\n");
  const wanted = lua(`local w = karst.new{ size = 65, range = {-32, 32} }\n${script}`).split("\n");
  const world = karst.create({ size: 65, range: [-32, 32] });
  const start = world.hash();
  for (const [i, [step, edit]] of STEPS.entries()) {
    edit(world);
    equal(world.hash(), wanted[i], step);
    notEqual(wanted[i], wanted[i - 1], step);
  }
  equal(karst.open(world.save()).hash(), world.hash());
  while (world.undo());
  equal(world.hash(), start);
});

test("the SIMD kernels give the same ground, meshes and hits as the plain ones", () => {
  const [simd, plain] = [false, true].map((plainKernels) => {
    const context = karst.context({ plainKernels });
    equal(context.kernels() === "plain", plainKernels);
    const world = karst.create({ context, preset: "hills", size: 49 });
    const y = world.height(24, 24);
    world.generate({ features: [{ kind: "arch", at: [14, y, 24], to: [34, y, 26] }] });
    world.dig({ at: [24, y - 2, 20], to: [30, y - 5, 30], radius: 2.5 });
    world.fill({ at: [20, y, 28], radius: 2, material: "sand" });
    world.placeBlocks({ at: [26, y + 1, 18], to: [28, y + 2, 19] });
    const meshes: unknown[] = [];
    for (const arrays of ["plain", "both"] as const) {
      const view = world.view({ arrays, buildMs: Infinity, handOverMs: Infinity });
      view.setViewers([[24, y, 24]]);
      settle(view, world, (event) => {
        if (event.kind !== "prepare" || event.use === "water") return;
        const { indices, positions, normals, colors, weights, packed } = event.mesh;
        const copies = [indices, positions, normals, colors, weights, packed].map((each) => each.slice());
        meshes.push({ ...event.mesh, copies });
      });
    }
    const rays = Array.from({ length: 2000 }, (_, i) => ({
      from: [24, y + 12, 24],
      dir: [Math.sin(i), -1.2, Math.cos(0.7 * i)],
    }));
    return { hash: world.hash(), meshes, hits: world.raycastMany(rays) };
  });
  ok(plain.meshes.length > 20 && plain.hits.filter(Boolean).length > 1000);

  // One by one, since describing a difference between the whole lists would take minutes.
  deepEqual([simd.hash, simd.meshes.length], [plain.hash, plain.meshes.length]);
  for (const [i, mesh] of plain.meshes.entries()) ok(isDeepStrictEqual(simd.meshes[i], mesh), `mesh ${i}`);
  for (const [i, hit] of plain.hits.entries()) deepEqual(simd.hits[i], hit);
});

test("each function that the core exports is in the raw layer", () => {
  const symbols = readFileSync(join(checkout, "tests/install/symbols.txt"), "utf8");
  const names = [...symbols.matchAll(/^karst (\w+)$/gm)].map((found) => found[1]);
  ok(names.length > 250);
  deepEqual(
    names.filter((name) => typeof Reflect.get(karst.raw, name) !== "function"),
    [],
  );
});

test("each call that Lua has is here too, but for those of the formats and the renderer", () => {
  const listed = lua(`for name in pairs(karst) do print("karst " .. name) end
    for name in pairs(getmetatable(karst.new{ size = 2 }).__index) do print("world " .. name) end`);
  const owners: Record<string, object> = { karst, world: karst.create({ size: 2 }) };
  const missing = listed.split("\n").filter((line) => {
    const [owner, name] = line.replace(/ new$/, " create").split(" ");
    return !(name.replace(/_(\w)/g, (_, letter) => letter.toUpperCase()) in owners[owner]);
  });
  deepEqual(
    missing.filter((line) => !/ (import|export|render)/.test(line)),
    [],
  );
});

test("each call that the types declare exists", () => {
  const types = readFileSync("node_modules/karst/types/generated/api.d.ts", "utf8");
  const world = karst.create({ size: 9 });
  const objects = {
    Karst: karst,
    Snapshot: world.snapshot(),
    World: world,
    View: world.view(),
    Stroke: world.beginStroke({ tool: "raise" }),
  };
  for (const [name, object] of Object.entries(objects)) {
    const body = types.split(`export interface ${name} extends`)[1].split("\n}")[0];
    const methods = body.match(/(?<=^ {4})\w+(?=\()/gm) ?? [];
    ok(methods.length > 5, name);
    deepEqual(
      methods.filter((method) => typeof Reflect.get(object, method) !== "function"),
      [],
      name,
    );
  }
});
