// One instance of the WebAssembly module, and what all calls into it share.

import type { Module } from "emscripten-glue";
import { Failure, KarstError } from "./errors.js";
import { Frame } from "./frame.js";
import { Heap, type Scalar } from "./heap.js";
import { own, Resource } from "./lifetimes.js";

export class Engine {
  readonly module: Module;
  readonly heap: Heap;
  /** The methods of each kind of object. */
  readonly prototypes: Record<string, object> = {};
  /** The context of whatever is made without one. */
  context: object | undefined;
  /** The call for which C is running, or whose arguments are being written. */
  frame: Frame | undefined;
  /** Whether any world has been given a cap on memory. Until then no read can fail. */
  paged = false;
  /** Calls of listeners and logs, which wait until C has returned. */
  readonly deferred: (() => void)[] = [];
  readonly #functions = new Map<string, (...args: Scalar[]) => Scalar>();
  #depth = 0;
  #delivering = false;

  constructor(module: Module) {
    this.module = module;
    this.heap = new Heap(module);
  }

  /** Calls a C function. */
  call(name: string, args: Scalar[]): Scalar {
    const known = this.#functions.get(name);
    if (known) return known(...args);

    // The glue puts the true function in place of its stub at the first call.
    const result = this.module[`_${name}`](...args);
    this.#functions.set(name, this.module[`_${name}`]);
    return result;
  }

  /** Gives the object that owns `pointer`. */
  adopt(kind: string, pointer: number, parent?: Resource, needed?: unknown): object {
    return own(Object.create(this.prototypes[kind]), new Resource(this, kind, pointer, parent), needed);
  }

  /** Gives `work` scratch memory, and frees all that it used. */
  within<T>(subject: Resource | undefined, work: (frame: Frame) => T): T {
    const frame = new Frame(this, subject);
    this.frame = frame;
    try {
      return work(frame);
    } finally {
      for (const cleanUp of frame.cleanUps) cleanUp();
      for (const unhook of frame.unhooks) unhook();
      this.heap.release();
      this.frame = undefined;
    }
  }

  /** Does the work of a public call. If the user made it, its failure gets its name. */
  run<T>(name: string, work: () => T): T {
    if (this.frame) throw new KarstError("state", `${name}: karst cannot be called during one of its calls`);
    this.#depth++;
    try {
      return work();
    } catch (error) {
      const named = error instanceof Failure && this.#depth === 1;
      throw named ? new KarstError(error.code, `${name}: ${error.message}`) : error;
    } finally {
      if (--this.#depth === 0 && this.deferred.length > 0) this.#deliver();
    }
  }

  // A listener may call karst. What that defers in turn joins the queue, so the order is kept.
  #deliver(): void {
    if (this.#delivering) return;
    this.#delivering = true;
    const errors: unknown[] = [];
    for (const task of this.deferred) {
      try {
        task();
      } catch (error) {
        errors.push(error);
      }
    }
    this.deferred.length = 0;
    this.#delivering = false;
    if (errors.length > 0) throw errors[0];
  }
}
