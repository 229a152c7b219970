// Puts the module's functions and each object's methods together: one for each call of the model,
// and the few that only JavaScript has.
import * as ground from "./composites/ground.js";
import * as modifiers from "./composites/modifiers.js";
import { inGroup, modulePart, part } from "./composites/parts.js";
import * as plants from "./composites/plants.js";
import * as sharing from "./composites/sharing.js";
import * as splines from "./composites/splines.js";
import * as strokes from "./composites/strokes.js";
import * as worlds from "./composites/worlds.js";
import type { Engine } from "./engine.js";
import { mismatch, refuse } from "./errors.js";
import type { Change, Snapshot, View, ViewOptions, World } from "./generated/api.js";
import { invoke } from "./invoke.js";
import { resourceOf } from "./lifetimes.js";
import { type Progress, setProgress, subscribe } from "./listeners.js";
import { type Call, inputsOf, model, type Values } from "./model.js";
import { checkNames, isGiven, namesOf } from "./options.js";
import { endLoans, nextEvent, startLoans } from "./view.js";

type Method = (this: object, ...args: unknown[]) => unknown;
type Written = Record<string, ((self: never, ...args: never[]) => unknown) | undefined>;

const makeView = (engine: Engine, options: ViewOptions): View =>
  startLoans(modulePart(engine, "view_create", options), options.keepArrays ?? true);

/** The calls that are written by hand, by their owner. */
const WRITTEN: Record<string, Written | undefined> = {
  "": { ...worlds.onKarst, ...strokes.onKarst, view: makeView },
  karst_snapshot: {
    ...worlds.onSnapshot,
    ...ground.onSnapshot,
    ...splines.onSnapshot,
    ...modifiers.onSnapshot,
    ...plants.onSnapshot,
  },
  karst_world: {
    ...worlds.onWorld,
    ...ground.onWorld,
    ...strokes.onWorld,
    ...splines.onWorld,
    ...modifiers.onWorld,
    ...plants.onWorld,
    ...sharing.onWorld,
  },
  karst_server: sharing.onServer,
  karst_replica: sharing.onReplica,
  karst_view: {
    nextEvent,
    update(view: View, snapshot: Snapshot): void {
      endLoans(view);
      part(view, "view_update", { snapshot });
    },
  },
};

/** A composite gets all of its required values, and choices and flags that it can trust. */
function checkComposite(call: Call, given: Values): void {
  for (const { name, type, required } of inputsOf(call)) {
    const value = given[name];
    if (required && !isGiven(value) && !type.nullable) refuse(`${name} is missing`);
    if (!isGiven(value)) continue;
    if (type.kind === "bool" && typeof value !== "boolean") mismatch(name, "true or false", value);
    if (type.kind === "number" && typeof value !== "number") mismatch(name, "a number", value);
    if (type.kind === "choice" && !Object.hasOwn(type.choices ?? {}, value as string))
      mismatch(name, `one of ${Object.keys(type.choices ?? {}).join(", ")}`, value);
  }
}

function methodOf(engine: Engine, call: Call): Method | undefined {
  const written = WRITTEN[call.owner]?.[call.name] as ((...args: unknown[]) => unknown) | undefined;
  if (!written && !call.function) return undefined;
  const argNames = namesOf(call.args);
  const optionNames = namesOf(call.options);
  const most = argNames.length + Math.min(optionNames.length, 1);
  return function (...passed) {
    return engine.run(call.name, () => {
      if (passed.some((value, i) => i >= most && value !== undefined))
        refuse(`it takes at most ${most} arguments`);
      const options = checkNames("the options", passed[argNames.length] ?? {}, optionNames);
      const given: Values = { ...options };
      for (let i = 0; i < argNames.length; i++) given[argNames[i]] = passed[i];
      if (!written) return invoke(engine, call, call.owner ? this : undefined, given);
      checkComposite(call, given);
      return written(call.owner ? this : engine, ...argNames.map((name) => given[name]), options);
    });
  };
}

function closable(engine: Engine, title: string): object {
  function close(this: object): void {
    engine.run("close", () => resourceOf(this).free());
  }
  return {
    close,
    [Symbol.dispose ?? Symbol.for("Symbol.dispose")]: close,
    get closed() {
      return resourceOf(this).pointer === 0;
    },
    [Symbol.toStringTag]: `karst ${title}`,
  };
}

function nativeWorld(engine: Engine): ThisType<World> {
  return {
    group<T>(name: string, work: (world: World) => T): T {
      return inGroup(this, name, () => {
        const result = work(this);
        if (result instanceof Promise) engine.run("group", () => refuse("its function must not be async"));
        return result;
      });
    },
    subscribe(listener: (change: Change) => void) {
      return engine.run("subscribe", () => subscribe(this, listener));
    },
    setProgress(progress: Progress | null) {
      engine.run("setProgress", () => setProgress(this, progress));
    },
    view(options: ViewOptions = {}) {
      return engine.run("view", () => {
        const known = namesOf(model.calls.find((call) => call.function === "karst_view_create")?.options);
        const context = this.context();
        try {
          return makeView(engine, { ...checkNames("the options", options, known), context });
        } finally {
          context.close();
        }
      });
    },
  };
}

const nativeView: ThisType<View> = {
  *events() {
    for (let event = this.nextEvent(); event; event = this.nextEvent()) yield event;
  },
};

/** Gives `engine` its prototypes, and returns the module's functions. */
export function buildClasses(engine: Engine): object {
  const { prototypes } = engine;
  const functions = {};
  for (const [kind, { title }] of Object.entries(model.handles)) prototypes[kind] = closable(engine, title);
  Object.setPrototypeOf(prototypes.karst_world, prototypes.karst_snapshot);
  for (const call of model.calls) {
    const method = call.hidden ? undefined : methodOf(engine, call);
    if (method) Object.assign(call.owner ? prototypes[call.owner] : functions, { [call.name]: method });
  }
  Object.assign(prototypes.karst_world, nativeWorld(engine));
  Object.assign(prototypes.karst_view, nativeView);
  return functions;
}
