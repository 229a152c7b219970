// Merging, and a server with a replica.
import { deepEqual, equal, ok } from "node:assert/strict";
import { test } from "node:test";
import { load } from "karst";
import { refuses } from "./support.js";

const karst = await load();

test("a merge lists its conflicts", () => {
  const base = karst.create({ preset: "flat", size: 65 });
  const [ours, theirs] = [base.copy(), base.copy()];
  ours.dig({ at: [10, 0, 10], radius: 2 });
  theirs.fill({ at: [10, 0, 10], radius: 2 });
  const { conflicts } = ours.merge(base, theirs, { prefer: "theirs" });
  deepEqual([conflicts.length, conflicts[0]?.what, ours.hash()], [1, "volume edits", theirs.hash()]);
  equal(ours.diff(base)[0]?.what, "ground filled");
});

test("a replica is corrected, and gets its yield", () => {
  const world = karst.create({ preset: "flat", size: 65 });
  const shown = world.copy();
  const [server, replica] = [world.server(world), shown.replica(shown)];
  const player = server.addPlayer();
  replica.submit({ at: [10, 0, 10], radius: 1 });
  replica.submit({ at: [20, 0, 10], radius: 1, tag: 7 });
  ok(!shown.isSolid([20, -0.5, 10]));
  for (let tick = 0; tick < 10; tick++) {
    for (const data of replica.update(0.1)) server.receive(player, data);
    for (let request = server.nextRequest(); request; request = server.nextRequest()) {
      if (request.command.tag === 7) server.refuse();
      else server.accept();
    }
    for (const packet of server.update(0.1)) replica.receive(packet.data);
  }
  ok(shown.hash() === world.hash() && shown.isSolid([20, -0.5, 10]) && !shown.isSolid([10, -0.5, 10]));
  ok(Object.values(replica.nextOutcome()?.materials ?? {}).some((volume) => volume < -0.5));
  equal(replica.nextOutcome()?.verdict, "refused");
});

test("tools go by name, and a bad packet is ignored", () => {
  const world = karst.create({ preset: "flat", size: 65 });
  const shown = world.copy();
  const [server, replica] = [world.server(world, { tools: ["fill"] }), shown.replica(shown)];
  const player = server.addPlayer();
  replica.submit({ at: [10, 0, 10], radius: 1 });
  replica.submit({ tool: "fill", at: [20, 0, 10], radius: 1 });
  for (let tick = 0; tick < 10; tick++) {
    for (const data of replica.update(0.1)) ok(server.receive(player, data));
    while (server.nextRequest()) server.accept();
    for (const packet of server.update(0.1)) ok(replica.receive(packet.data));
  }
  deepEqual([replica.nextOutcome()?.verdict, replica.nextOutcome()?.verdict], ["forbidden", "done"]);
  const nonsense = Uint8Array.of(1, 2, 3);
  deepEqual([server.receive(player, nonsense), replica.receive(nonsense)], [false, false]);
  equal(server.receive(player + 1, nonsense), false);
  refuses(() => world.server(world, { tools: ["drill" as never] }), /tools must be a list of some of dig/);
  replica.close();
  refuses(() => replica.receive(nonsense), /closed/, "state");
});
