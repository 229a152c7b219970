// Values, errors, lifetimes and the view's loop, with answers that are known without karst.
import { deepEqual, equal, ok, rejects, throws } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Worker } from "node:worker_threads";
import { gzipSync } from "node:zlib";
import { load, type Mesh, type World } from "karst";
import { near, refuses, settle } from "./support.js";

const karst = await load();
const wasm = readFileSync(new URL(import.meta.resolve("karst/karst.wasm")));
const flat = (): World => karst.create({ preset: "flat", size: 65 });
const BALL = { at: [32, 0, 32], radius: 2 };

test("a path comes and goes with a tunnel", () => {
  const world = flat();
  world.fill({ at: [32, 0, 32], size: [4, 12, 70], material: "rock" });
  const ends = { from: [20, 0, 20], to: [44, 0, 20] };
  const nav = world.navigation({ radius: 0.3, costs: [{ material: "sand", cost: 2 }] });
  nav.setAnchors([{ at: [32, 0, 20], radius: 14 }]);
  nav.wait();
  equal(nav.findPath(ends), null);
  world.dig({ at: [29, 1.2, 20], to: [35, 1.2, 20], radius: 1.3 });
  nav.update(world);
  nav.wait();
  for (const path of [nav.findPath(ends), world.findPath(ends)]) {
    equal(path?.length, 2);
    near(path?.[1][0] ?? 0, 44, 0.01);
  }
  const crate = { kind: "box", id: 4, at: [12, 1, 10], size: [2, 2, 2] } as const;
  equal(world.move({ feet: [10, 0.02, 10], by: [3, 0, 0], obstacles: [crate] }).hitObstacle, 4);
});

test("a modifier has only the options of its shape", () => {
  const world = flat();
  const id = world.addModifier({ at: [9, 0, 9], to: [9, 1, 20] });
  const found = world.modifier(id);
  deepEqual([found?.shape, found?.reach, found?.size], ["capsule", [0, 1, 11], null]);
  throws(() => world.setModifier(id, { taper: 2 }), /a capsule has no taper/);
  throws(() => world.addModifier({ radius: 2 }), /at is missing/);
  throws(() => world.addModifier({ model: new Uint8Array(9) }), /reads no model files/);
  const vertices = [0, 0, 0, 0, 0, 6, 6, 0, 0, 0, 6, 0];
  const rock = world.addModifier({ mode: "add", vertices, triangles: [0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3] });
  world.setModifier(rock, { at: [30, 0, 30] });
  ok(world.isSolid([31, 2, 31]) && !world.isSolid([1, 2, 1]));
});

test("a view's meshes are described as extracted ones are", () => {
  const world = karst.create({ size: 9 });
  const view = world.view();
  view.setViewers([[4, 1, 4]]);
  const extracted = world.extract({ level: 0 });
  let compared = 0;
  settle(view, world, (event) => {
    if (event.kind !== "prepare" || event.use === "water") return;
    const { node, origin, unit, indexBytes, bounds, parts, indexCount } = event.mesh;
    const twin = extracted.find((each) => JSON.stringify(each.node) === JSON.stringify(node));
    if (!twin) return;
    deepEqual([origin, unit, indexBytes], [twin.origin, twin.unit, twin.indexBytes]);
    near(bounds.max[1], twin.bounds.max[1], 0.01);
    equal(
      parts.reduce((sum, each) => sum + each.indexCount, 0),
      indexCount,
    );
    compared++;
  });
  ok(compared > 0);
});

test("results have Lua's names, in JavaScript's forms", () => {
  const world = flat();
  const report = world.dig(BALL);
  near(report.volume, (2 / 3) * Math.PI * 8, 0.5);
  near(
    Object.values(report.materials).reduce((a, b) => a + b),
    report.volume,
    1e-9,
  );
  const hit = world.raycast({ from: { x: 32, y: 5, z: 32 }, dir: Float32Array.of(0, -1, 0) });
  near(hit?.at[1], -2, 0.1);
  equal(hit?.material, "soil");
  equal(world.raycast({ from: [32, 5, 32], dir: [0, 1, 0] }), null);
  near(world.overlap({ at: [5, 0.25, 5], radius: 1 })?.depth, 0.75, 0.02);
  ok(world.move({ feet: [5, 1, 5], by: [1, -3, 0] }).grounded);
  deepEqual(world.info().bounds.max, [64, 0, 64]);
  deepEqual(world.weights(3, 3), { grass: 255 });
  deepEqual(world.history().undo, ["Dig"]);
  deepEqual(
    world.layers().map(({ active }) => active),
    [true],
  );
  equal(world.materials().find(({ built }) => built)?.name, "brick");
  ok(/^[0-9a-f]{16}$/.test(world.hash()));
});

test("heights are typed arrays, row by row", () => {
  const world = karst.create({ size: [5, 3], range: [0, 655.35] });
  const heights = Uint16Array.from({ length: 15 }, (_, i) => 100 * i);
  world.writeHeights(null, heights);
  deepEqual(world.readHeights(), heights);
  deepEqual(world.readHeights({ x: 3, z: 1, width: 2, height: 2 }), Uint16Array.of(800, 900, 1300, 1400));
  near(world.height(2, 1), 7, 1e-6);
  equal(world.readHoles().length, 8);
});

test("lists of any length, ids of 64 bits, text and data come back whole", () => {
  const world = flat();
  const before = world.snapshot();
  world.addPlantKind({ name: "трава 🌿", spacing: 0.1 });
  equal(world.scatter({ kind: "трава 🌿", count: 700, region: [1, 1, 30, 30] }), 700);
  equal(world.plantInstances(0, 0).length, 700);
  const id = world.addPlant({ kind: "pine", at: [50, 50] });
  deepEqual([world.plant(id)?.id, world.plantCount({ kind: "pine" })], [id, 1]);
  equal(world.plantChanges(before).added.length, 701);
  world.setData("empty", new Uint8Array());
  world.setData("bytes", Uint8Array.of(9, 0, 1, 2).subarray(1));
  deepEqual([world.data("bytes"), world.data("none")], [Uint8Array.of(0, 1, 2), null]);
  world.setData("bytes", null);
  ok(!world.dataNames().includes("bytes"));
});

test("what one call gives, its twin takes", () => {
  const [world, twin] = [0, 1].map(() => karst.create({ size: 33 }));
  world.generate({ preset: "hills" });
  twin.generate({ features: twin.presetFeatures("hills") });
  equal(twin.hash(), world.hash());
  const id = world.addSpline({
    points: [
      [2, 2],
      [30, 20],
    ],
    width: 3,
  });
  const hash = world.hash();
  world.setSpline(id, world.spline(id) ?? {});
  world.setStrata(world.strata());
  world.setWaterSettings(world.waterSettings());
  equal(world.hash(), hash);
  equal(world.splineAt(id, 1).at[0], 30);
});

test("bad input is refused by name, and changes nothing", () => {
  const world = flat();
  const hash = world.hash();
  const loose = world as unknown as Record<string, (...args: unknown[]) => unknown>;
  refuses(
    () => loose.dig({ ...BALL, dry_run: true }),
    /^dig: there is no option dry_run; it is spelt dryRun$/,
  );
  refuses(() => loose.dig({ radius: 1 }), /^dig: at is missing$/);
  refuses(() => loose.dig({ at: [1, 2, 3] }), /radius is missing/);
  refuses(() => loose.dig({ ...BALL, at: [1, 2] }), /at must be \[x, y, z\]/);
  refuses(() => loose.dig({ ...BALL, radius: "2" }), /radius must be a number, but is "2"/);
  refuses(() => world.dig({ ...BALL, radius: NaN }), /^dig: .*radius/);
  refuses(() => world.dig({ ...BALL, radius: 5000 }), /^dig: /, "limit");
  refuses(() => world.fill({ ...BALL, material: "cheese" }), /no material called "cheese"/);
  refuses(() => world.writeHeights([0, 0, 2, 2], [1, 2, 3]), /heights must have 4 values, but has 3/);
  refuses(() => world.writeHeights([0, 0, 1, 1], [65536]), /from 0 to 65535, but is 65536/);
  refuses(() => world.writeHeights([0, 0, 1, 1], Float32Array.of(0.5)), /whole number/);
  refuses(() => world.readHeights([0, 0, -4, 9]), /^readHeights: /);
  refuses(() => world.readHeights([0, 0, 1e9, 1e9]), /no room/, "memory");
  refuses(() => world.addMaterial({ name: "x".repeat(64) }), /at most 63 fit/);
  refuses(() => world.sculpt({ path: [[1, 1]], talus: 30 }), /raise has no use for talus/);
  refuses(() => loose.sculpt({ tool: "constructor", path: [[1, 1]] }), /tool must be one of raise/);
  refuses(() => loose.revert({}), /must be a world or a snapshot/);
  refuses(() => loose.height(1, 2, 3), /at most 2 arguments/);
  equal(world.hash(), hash);
});

test("files are bytes, and a path is never taken for a save", () => {
  const world = flat();
  const base = world.snapshot();
  world.dig(BALL);
  const [file, changes] = [world.save(), world.saveChanges(base)];
  const copy = karst.open(base.save());
  copy.loadChanges(changes.buffer);
  equal(copy.hash(), world.hash());
  equal(karst.fileInspect(file).info.hash, world.hash());
  refuses(() => karst.open(file.subarray(0, file.length - 9)), /^open: /, "damaged");
  refuses(() => karst.open(new Uint8Array(200)), /^open: /, "damaged");
  refuses(() => karst.open("world.karst" as never), /no disk/);
  refuses(() => world.save("world.karst" as never), /^save: /);
  world.startSave("memory:a").finish();
  deepEqual([karst.files.names(), karst.files.read("memory:a")], [["memory:a"], file]);
  equal(karst.open("memory:a").hash(), world.hash());
  karst.files.remove("memory:a");
  refuses(() => karst.open("memory:a"), /memory:a/, "io");
});

test("groups, listeners and progress run the user's code safely", () => {
  const world = flat();
  const hash = world.hash();
  const fails = (): never => {
    throw new RangeError("mine");
  };
  throws(() => world.group("Both", () => [world.dig(BALL), fails()]), RangeError);
  throws(() => world.generate({ preset: "hills", progress: fails }), RangeError);
  refuses(() => world.generate({ preset: "hills", progress: () => false }), /^generate: /, "cancelled");
  refuses(
    () => world.generate({ preset: "hills", progress: () => world.close() }),
    /^close: .*during/,
    "state",
  );
  refuses(() => world.group("Late", async () => world.dig(BALL)), /async/);
  equal(world.hash(), hash);

  const heard: string[] = [];
  const stop = world.subscribe(({ kind, box }) =>
    heard.push(`${kind} ${box.min[0] < 30 && box.max[0] > 34}`),
  );
  world.dig(BALL);
  stop();
  world.undo();
  deepEqual(heard, ["volume true"]);
  world.subscribe(() => world.close());
  ok(world.dig(BALL).volume > 0 && world.closed);
});

test("an edit of the whole map reports, and can be cancelled", () => {
  const world = karst.create({ size: 1100 });
  const before = world.hash();
  const heard: number[] = [];
  world.setProgress(() => false);
  refuses(() => world.resample(1300), /cancelled/, "cancelled");
  equal(world.hash(), before);
  world.setProgress((_, done) => heard.push(done));
  world.resample(1300);
  ok(heard.length > 0 && heard.every((done) => done >= 0 && done <= 1));
  world.setProgress(null);
  heard.length = 0;
  world.resample(1100);
  equal(heard.length, 0);
});

test("a plant's id and a file's stamp keep all their bits", () => {
  const world = flat();
  world.setPlantKind("pine", { collisionRadius: 0.5, collisionHeight: 4 });
  const id: bigint = world.movePlant(world.addPlant({ kind: "pine", at: [5, 5] }), { at: [50, 9] });
  equal(world.raycastWithPlants({ from: [40, 1, 9], dir: [1, 0, 0] }).plant, id);
  equal(world.plantBodies([45, 5, 55, 15])[0].plant, id);
  ok(/^[0-9a-f]{16}$/.test(karst.fileInspect(world.save()).info.stamp));
});

test("a damaged page of a capped world is an error, and never flat ground", () => {
  const world = karst.create({ preset: "hills", size: 129 });
  world.resample(2100, 2100); // A small file is read at once.
  const file = world.save();
  file[14000] ^= 1;
  karst.files.write("memory:damaged", file);
  const capped = karst.open("memory:damaged", { memory: 1 << 20, context: karst.context() });
  refuses(() => capped.height(1, 1), /heights from x 0, z 0/, "damaged");
  ok(Number.isFinite(capped.height(100, 100)));
  karst.files.remove("memory:damaged");
});

test("a live stroke is one undo step, and cannot outlive its world or its group", () => {
  const world = flat();
  const stroke = world.beginStroke({ tool: "raise", amount: 3 });
  stroke.move([20, 20]);
  equal(stroke.end().dabs, 1);
  near(world.height(20, 20), 3, 0.02);
  equal(world.undoCount(), 1);
  refuses(() => stroke.move([1, 1]), /the stroke is closed/, "state");

  const hash = world.hash();
  const forgetful = (): void => world.beginStroke({ tool: "raise" }).move([9, 9]);
  refuses(() => world.group("Forgetful", forgetful), /left a stroke open/, "state");
  equal(world.hash(), hash);
  ok(world.undo());

  world.beginGroup("Around");
  const open = world.beginStroke({ tool: "raise" });
  open.move([40, 40]);
  world.close();
  ok(open.closed);
});

test("what is closed throws, and snapshots outlive their world", async () => {
  const world = flat();
  const [snapshot, view] = [world.snapshot(), world.view()];
  world.close();
  world.close();
  refuses(() => world.dig(BALL), /^dig: the world is closed$/, "state");
  refuses(() => world.hash(), /closed/, "state");
  refuses(() => view.update(world), /closed/, "state");
  equal(snapshot.height(1, 1), 0);
  const other = await load({ wasm });
  refuses(() => other.create({ size: 2 }).revert(snapshot), /another call of load/);
});

test("a view lends its meshes with no copy, through growth of memory, until it lets them go", () => {
  const world = flat();
  const view = world.view();
  view.setViewers([[32, 2, 32]]);
  const meshes = new Map<bigint, Mesh>();
  const released: Mesh[] = [];
  const run = (): void =>
    settle(view, world, (event) => {
      if (event.kind === "prepare" && event.use === "draw") meshes.set(event.id, event.mesh);
      if (event.kind === "release") released.push(meshes.get(event.id) as Mesh);
      if (event.kind === "release") meshes.delete(event.id);
    });
  run();
  world.dig(BALL);
  run();
  view.update(world);
  ok(released.length > 0);
  for (const mesh of released) refuses(() => mesh.positions, /let this mesh go/, "state");

  const [mesh] = meshes.values();
  const positions = mesh.positions.slice();
  karst.raw.free(karst.raw.malloc(karst.raw.memory.length));
  ok(mesh.positions.buffer === karst.raw.memory.buffer);
  deepEqual(mesh.positions, positions);
  equal(positions.length, 3 * mesh.vertexCount);
  view.close();
  refuses(() => mesh.indices, /let this mesh go/, "state");
});

test("worlds that are dropped give their memory back, even with listeners, views and strokes", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const context = karst.context();
  (() => {
    const world = karst.create({ context, preset: "hills", size: 65 });
    world.subscribe(() => world.hash());
    world.view().update(world);
    world.beginStroke({ tool: "raise", progress: () => world.closed || true }).move([9, 9]);
  })();
  ok(context.memory("tiles") > 0);
  for (let round = 0; round < 200 && context.memory("tiles") > 0; round++) {
    await setImmediate();
    collect();
  }
  equal(context.memory("tiles"), 0);
});

test("the raw layer works on the same objects", () => {
  const { raw } = karst;
  const world = flat();
  const { size, offsets } = raw.layouts.karst_world_info;
  const info = raw.malloc(size);
  new DataView(raw.memory.buffer).setUint32(info + offsets.size, size, true);
  raw.karst_snapshot_info(raw.karst_world_snapshot(raw.pointerOf(world)), info);
  equal(new DataView(raw.memory.buffer).getFloat64(info + offsets.cell_m, true), 0.25);
  raw.free(info);
});

test("it runs in a worker, and says why it cannot load", async () => {
  const code = `const { parentPort, workerData } = require("node:worker_threads");
    import(workerData).then(({ load }) => load()).then((karst) => parentPort.postMessage(karst.create({ size: 65 }).save()));`;
  const worker = new Worker(code, { eval: true, workerData: import.meta.resolve("karst") });
  const file = await new Promise<Uint8Array>((resolve, reject) =>
    worker.on("message", resolve).on("error", reject),
  );
  equal(karst.open(file).hash(), flat().hash());
  await rejects(load({ wasm: wasm.subarray(0, 999) }), /load: the given wasm is damaged/);
  await rejects(load({ wasm: new URL("./none.wasm", import.meta.url) }), /none.wasm could not be read/);
});

test("the extras load when a call first needs them, and no sooner", async () => {
  const erode = (world: World) => {
    world.sculpt({ tool: "hydraulic", brush: "all", featureSize: 16, iterations: 2 });
    return world.hash();
  };
  const wanted = erode(karst.create({ preset: "hills", size: 65 }));

  // A game's loop does without them.
  const lean = await load({ extras: new URL("./none.wasm", import.meta.url) });
  const made = karst.create({ preset: "hills", size: 65 });
  made.scatter({ kind: "pine", count: 30 });
  made.sculpt({ tool: "raise", path: [[20, 20]], radius: 8 });
  made.paintDefaultRules();
  equal(
    lean.create({ preset: "hills", size: 65 }).hash(),
    karst.create({ preset: "hills", size: 65 }).hash(),
  );
  const world = lean.open(made.save());
  const before = world.hash();
  const y = world.height(32, 32);
  world.pour({ at: [32, y + 1, 32], volume: 5 });
  world.dig({ at: [32, y, 32], radius: 2 });
  world.fill({ at: [40, y, 32], radius: 2, material: "sand" });
  world.addPlant({ kind: "bush", at: [10, 10] });
  world.flow(1);
  const view = world.view();
  view.setViewers([[32, 30, 32]]);
  view.setAnchors([{ at: [32, y, 32], radius: 4 }]);
  settle(view, world);
  view.close();
  world.cover(4, 4);
  world.raycast({ from: [9, 200, 9], dir: [0, -1, 0] });
  world.move({ feet: [9, world.height(9, 9), 9], by: [1, 0, 0] });
  lean.open(world.save()).close();
  while (world.undo());
  refuses(() => erode(world), /sculpt: it needs .*none.wasm, which could not be loaded/, "io");
  await rejects(lean.loadExtras(), /loadExtras: .*none.wasm could not be read/);
  equal(world.hash(), before);

  const early = await load();
  await early.loadExtras();
  equal(erode(early.create({ preset: "hills", size: 65 })), wanted);
});

test("the module is under 400 KB gzipped", () => {
  const bytes = gzipSync(wasm).length;
  ok(bytes < 400_000, `it has ${bytes} bytes`);
});
