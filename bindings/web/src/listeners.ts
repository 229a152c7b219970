// Word of a world's changes, and of its progress.
import { connect, hook, newToken, valuesOf } from "./callbacks.js";
import { mismatch } from "./errors.js";
import { Frame } from "./frame.js";
import type { Change, World } from "./generated/api.js";
import { check, errorRoom } from "./invoke.js";
import { type Resource, resourceOf } from "./lifetimes.js";
import { model, Type } from "./model.js";

type Listeners = Set<(change: Change) => void>;

// Only the world keeps its listeners alive, so one that refers to it does not stop its collection.
const listeners = new WeakMap<World, Listeners>();

function listen(resource: Resource, held: WeakRef<Listeners>): void {
  const { engine } = resource;
  const token = newToken();
  const [entry, disconnect] = connect(engine, "karst_change_fn", token, (args) => {
    const { change } = valuesOf(new Frame(engine), model.callbacks.karst_change_fn, args);
    const all = held.deref();
    for (const listener of all ?? [])
      engine.deferred.push(() => all?.has(listener) && listener(change as Change));
    return true;
  });
  resource.cleanUps.push(disconnect);
  engine.within(resource, (frame) => {
    const error = errorRoom(frame);
    check(frame, engine.call("karst_world_subscribe", [resource.use(), entry, token, error]), error);
  });
}

export function subscribe(world: World, listener: (change: Change) => void): () => void {
  if (typeof listener !== "function") mismatch("listener", "a function", listener);
  resourceOf(world).use();
  const all: Listeners = listeners.get(world) ?? new Set();
  if (!listeners.has(world)) listen(resourceOf(world), new WeakRef(all));
  listeners.set(world, all);
  const own = (change: Change): void => listener(change);
  all.add(own);
  return () => void all.delete(own);
}

export type Progress = (task: string, done: number) => unknown;

const REPORT = new Type({ kind: "callback", of: "karst_progress.report" });

// Only the world keeps its function alive. Its resource knows how to end the link.
const reporters = new WeakMap<World, Progress | null>();
const unhooks = new WeakMap<Resource, (() => void)[]>();

export function setProgress(world: World, progress: Progress | null): void {
  const resource = resourceOf(world);
  resource.engine.within(resource, (frame) => {
    const pair = frame.heap.scratch(8);
    if (progress !== null) hook(frame, "progress", REPORT, progress, pair);
    frame.engine.call("karst_world_set_progress", [resource.use(), pair]);
    if (!unhooks.has(resource)) resource.cleanUps.push(unhook.bind(null, resource));
    unhook(resource);
    unhooks.set(resource, frame.unhooks.splice(0));
  });
  reporters.set(world, progress);
}

function unhook(resource: Resource): void {
  for (const each of unhooks.get(resource) ?? []) each();
}
