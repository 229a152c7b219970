// The types of what JavaScript has beyond the calls that all languages share.
/// <reference lib="esnext.disposable" preserve="true" />
import type { Change, Mesh, View, ViewOptions, WaterMesh, World } from "./generated/api.js";
import type { constants, layouts, RawFunctions } from "./generated/raw.js";

/** x, y and z in metres. Y is up. */
export type Point = [x: number, y: number, z: number];

/** A list of x, y and z, or any object that has them, such as a vector of three.js. */
export type PointInput = ArrayLike<number> | { readonly x: number; readonly y: number; readonly z: number };

export type Bytes = ArrayBuffer | ArrayBufferView;

/** A file's bytes, or the name of one of `karst.files`. */
export type FileInput = Bytes | `memory:${string}`;

/** Its memory is freed when it is garbage collected, or sooner by `close` or `using`. */
export interface Closable extends Disposable {
  /** Frees it now. Later calls throw, but closing again is harmless. */
  close(): void;
  readonly closed: boolean;
}

export interface NativeWorld {
  /** Makes the edits of `work` one undo step, and gives its result. If it throws, they are taken back. */
  group<T>(name: string, work: (world: World) => T): T;
  /**
   * Calls `listener` after each edit, undo or redo, once for each kind that changed. It runs just
   * before that call returns. Gives a function that unsubscribes.
   */
  subscribe(listener: (change: Change) => void): () => void;
  /** Edits of the whole map, such as `resample`, report to `progress`. It cancels them by giving false. */
  setProgress(progress: ((task: string, done: number) => unknown) | null): void;
  /** A view for this world, and for others of its context. */
  view(options?: Omit<ViewOptions, "context">): View;
}

/**
 * A mesh's arrays look straight into the module's memory. Each time that you ask for one you get a
 * new view, which is good until your next call of karst: upload it, or keep a `slice()`. Asking
 * throws once the view has let the mesh go.
 */
export type ViewEvent =
  | { kind: "prepare"; use: "draw" | "collide"; id: bigint; mesh: Mesh }
  | { kind: "prepare"; use: "water"; id: bigint; water: WaterMesh }
  | { kind: "switch"; shown: bigint[]; hidden: bigint[] }
  | { kind: "release"; use: "draw" | "collide" | "water"; id: bigint };

export interface NativeView {
  /** The frame's next event, or null. Handle each before you ask for the next. */
  nextEvent(): ViewEvent | null;
  /** The frame's events, for a loop after `update`. */
  events(): Generator<ViewEvent, void>;
}

/** Files that live in memory, for the calls that need a path. Their names start with "memory:". */
export interface Files {
  names(): string[];
  read(path: `memory:${string}`): Uint8Array<ArrayBuffer>;
  write(path: `memory:${string}`, data: Bytes): void;
  remove(path: `memory:${string}`): void;
}

/**
 * The C API as it is, with no checks. Pointers are numbers, a struct that goes by value is passed
 * as a pointer, and one that is returned is written to an extra first argument.
 */
export interface Raw extends RawFunctions {
  /** All memory. Ask again after each call, since it may have grown. */
  readonly memory: Uint8Array<ArrayBuffer>;
  /** Each struct's size, and the offsets of its fields. */
  readonly layouts: typeof layouts;
  readonly constants: typeof constants;
  malloc(bytes: number): number;
  free(pointer: number): void;
  /** The pointer that an object holds. It stays the object's. */
  pointerOf(object: Closable): number;
  /** A function pointer. `signature` is Emscripten's, such as "vid" for void (int, double). */
  addFunction(callback: (...args: never[]) => unknown, signature: string): number;
  removeFunction(pointer: number): void;
}

export interface NativeKarst {
  /** The library's version. */
  readonly version: string;
  readonly files: Files;
  readonly raw: Raw;
  /** Loads karst-extras.wasm in the background. Without this, the first call that needs it waits for it. */
  loadExtras(): Promise<void>;
}
