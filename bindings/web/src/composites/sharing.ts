// A server's tools, and the packets that either end takes.
import { Failure, mismatch } from "../errors.js";
import type { Replica, Server } from "../generated/api.js";
import { resourceOf } from "../lifetimes.js";
import { model } from "../model.js";
import { type Composites, type OnWorld, part } from "./parts.js";

/** A bit for each tool. */
function toMask(tools: unknown): number {
  const choices = model.records.karst_command.members.find(({ key }) => key === "tool")?.type.choices ?? {};
  if (!Array.isArray(tools) || !tools.every((tool) => Object.hasOwn(choices, tool)))
    mismatch("tools", `a list of some of ${Object.keys(choices).join(", ")}`, tools);
  return tools.reduce((mask, tool) => mask | (1 << choices[tool]), 0);
}

/** What comes from the network must not end a game's loop. */
function receive(end: Server | Replica, call: string, packet: object): boolean {
  resourceOf(end).use();
  try {
    part(end, call, packet);
    return true;
  } catch (error) {
    if (error instanceof Failure && ["damaged", "limit", "state"].includes(error.code)) return false;
    throw error;
  }
}

export const onWorld: OnWorld = {
  server: (world, map, options) =>
    part(world, "server_create", { ...options, map, tools: options.tools && toMask(options.tools) }),
};

export const onServer: Composites<Server> = {
  receive: (server, player, data) =>
    server.status(player) !== null && receive(server, "server_receive", { player, data }),
};

export const onReplica: Composites<Replica> = {
  receive: (replica, data) => receive(replica, "replica_receive", { data }),
};
