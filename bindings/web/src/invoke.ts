// Makes one call of one C function, as the model describes it.
import { collect, newToken } from "./callbacks.js";
import type { Engine } from "./engine.js";
import { type ErrorCode, Failure } from "./errors.js";
import { type Axes, type Frame, lengthOf, unsigned } from "./frame.js";
import { type Scalar, sizeOf } from "./heap.js";
import { type Resource, resourceOf } from "./lifetimes.js";
import { type Call, inputsOf, type Member, model, type Param, structOf, Type, type Values } from "./model.js";
import { complete } from "./options.js";
import { decode, FieldAxes, NO_AXES, read } from "./read.js";
import { encode, fillStruct } from "./write.js";

const FIRST_CAPACITY = 256;
const ERROR = { size: 512, message: 4 }; // karst_error never changes.

/** Throws what a karst_error at `at` holds, unless `status` is KARST_OK. */
export function check(frame: Frame, status: Scalar, at: number): void {
  if (frame.thrown.length > 0) throw frame.thrown[0];
  if (status)
    throw new Failure(model.results[status as number] as ErrorCode, frame.heap.text(at + ERROR.message));
}

export const errorRoom = (frame: Frame): number => frame.heap.scratch(ERROR.size);

/** All of a landscape's vertices or quads. */
function wholeRect(frame: Frame, whole: string): Values {
  const at = frame.struct("karst_world_info");
  frame.engine.call("karst_snapshot_info", [frame.snapshot(), at]);
  const { type, offset } = model.records.karst_world_info.members.find(
    (each) => each.key === "vertices",
  ) as Member;
  const rect = read(frame, type, at + offset, NO_AXES) as Record<string, number>;
  return whole === "quads" ? { ...rect, width: rect.width - 1, height: rect.height - 1 } : rect;
}

function negated(value: unknown): unknown {
  if (typeof value === "number") return 0 - value;
  return Object.fromEntries(Object.entries(value as Values).map(([key, each]) => [key, negated(each)]));
}

class Invocation implements Axes {
  readonly #frame: Frame;
  readonly #call: Call;
  readonly #self: object | undefined;
  readonly #params: Param[];
  readonly #members: Member[];
  readonly #values: Values;
  /** C's arguments. */
  readonly #args: Scalar[] = [];
  readonly #collected: Record<string, unknown[]> = {};
  #error = 0;

  constructor(frame: Frame, call: Call, self: object | undefined, given: Values) {
    this.#frame = frame;
    this.#call = call;
    this.#self = self;
    this.#params = call.params ?? [];
    this.#members = inputsOf(call);
    this.#values = complete(this.#members, given);
    if (this.#values.memory) frame.engine.paged = true;
  }

  #index(name?: string): number {
    return this.#params.findIndex((param) => param.name === name);
  }

  #role(role: string): number {
    return this.#params.findIndex((param) => param.role === role);
  }

  get(key: string): number | undefined {
    const [name, field] = key.split(".");
    const arg = this.#args[this.#index(name)];
    const { role, type } = this.#params[this.#index(name)];
    if (arg === undefined) return undefined;
    if (field) return new FieldAxes(this.#frame.heap, structOf(type), arg as number).get(field);
    return Number(role === "length" ? this.#frame.heap.load(type.scalar, arg as number) : arg);
  }

  set(key: string, length: number): void {
    const i = this.#index(key);
    this.#args[i] = this.#params[i].type.scalar.includes("64") ? BigInt(length) : length;
  }

  #value(param: Param): Scalar {
    const { type } = param;
    const name = this.#members.find((each) => each.param === param.name)?.name ?? param.name;
    let value = this.#values[name];
    if (value === undefined && type.whole) value = wholeRect(this.#frame, type.whole);
    if (value === undefined && type.of === "karst_context") value = this.#frame.engine.context;
    if (value !== undefined) return encode(this.#frame, name, type, value, this);
    for (const axis of type.shape ?? []) if (typeof axis === "string" && !this.get(axis)) this.set(axis, 0);
    return 0;
  }

  #options(param: Param, i: number): number {
    const frame = this.#frame;
    const at = frame.struct(param.type.of as string);
    const members = this.#members.filter((each) => each.param === param.name);
    const { current } = param;
    const start = (): void =>
      void frame.engine.call(current as string, [frame.snapshot(), ...this.#args.slice(1, i), at]);
    fillStruct(frame, structOf(param.type), members, this.#values, at, current ? start : undefined);
    return at;
  }

  #room({ type, free }: Param): number {
    const frame = this.#frame;
    if (type.shape && !free)
      return frame.heap.scratch(lengthOf(type, this) * (type.item ? sizeOf(type.item) : 1));
    return type.kind === "record" && !type.pointer
      ? frame.struct(type.of as string)
      : frame.heap.scratch(sizeOf(type));
  }

  /** Writes all that has a size of its own, then the arrays that are given, then room for results. */
  #prepare(): void {
    const frame = this.#frame;
    const args = this.#args;
    const token = this.#role("collect") < 0 ? 0 : newToken();
    for (const [i, param] of this.#params.entries()) {
      const { name, role, type } = param;
      if (role === "self") args[i] = encode(frame, "this", type, this.#self, this);
      else if (role === "options" || role === "inout") args[i] = this.#options(param, i);
      else if (role === "value" && !type.shape) args[i] = this.#value(param);
      else if (role === "capacity") this.set(name, FIRST_CAPACITY);
      else if (role === "length") args[i] = frame.heap.scratch(8);
      else if (role === "null") args[i] = name === "user" ? token : 0;
      else if (role === "error") args[i] = this.#error = errorRoom(frame);
      else if (role === "collect") {
        this.#collected[name] = [];
        args[i] = collect(frame, type.of as string, token, this.#collected[name]);
      }
    }
    for (const [i, param] of this.#params.entries())
      if (param.role === "value" && param.type.shape) args[i] = this.#value(param);
    this.#makeRoom();
  }

  #makeRoom(): void {
    for (const [i, param] of this.#params.entries())
      if (param.role === "out") this.#args[i] = this.#room(param);
  }

  /** Calls C. A struct that it returns by value is written to a first, hidden argument. */
  #callC(): Scalar {
    const { function: name, returns, results } = this.#call;
    const type = returns === "value" ? results?.[0].type : undefined;
    const room = type?.inPlace ? this.#frame.heap.scratch(sizeOf(type)) : 0;
    const returned = this.#frame.engine.call(name as string, room ? [room, ...this.#args] : this.#args);
    return room || returned;
  }

  /** An object that the call made. It keeps the call's hooks, and its parent alive. */
  #adopt(kind: string, pointer: number): object | null {
    if (!pointer) return null;
    const frame = this.#frame;
    const maker = this.#self && resourceOf(this.#self);
    const parent = maker?.kind === model.handles[kind].parent ? maker : undefined;
    const object = frame.engine.adopt(kind, pointer, parent, [parent && this.#self, ...frame.needed]);
    resourceOf(object).cleanUps.push(...frame.unhooks.splice(0));
    return object;
  }

  /** `length` is how much of a list's room was used, where C says so. */
  #result({ type, param: name }: Member, returned: Scalar, length?: number): unknown {
    const frame = this.#frame;
    if (!name)
      return returned === this.#call.missing
        ? null
        : decode(frame, type, unsigned(type.scalar, returned), this);
    const { role, free } = this.#params[this.#index(name)];
    const at = this.#args[this.#index(name)] as number;
    if (role === "collect") return this.#collected[name];
    if (type.kind === "handle")
      return this.#adopt(type.of as string, frame.heap.load("size_t", at) as number);
    if (free && free !== "karst_context_free") {
      const pointer = frame.heap.load("size_t", at);
      if (!pointer) return null;
      frame.cleanUps.push(() => frame.engine.call(free, [pointer]));
    } else if (free) {
      const pointer = frame.heap.load("size_t", at);
      const snapshot = frame.snapshot();
      const context = snapshot ? frame.engine.call("karst_snapshot_context", [snapshot]) : this.#context();
      frame.cleanUps.push(() => frame.engine.call(free, [context, pointer]));
    }
    if (free || !type.shape) return read(frame, type, at, this);
    const used: Type =
      length === undefined ? type : new Type({ ...type, shape: [length, ...type.shape.slice(1)] });
    return decode(frame, used, at, this);
  }

  #context(): number {
    return resourceOf(this.#values.context ?? this.#frame.engine.context).use();
  }

  #shaped(value: unknown): unknown {
    const { pick, renames = {}, negates = [] } = this.#call;
    const record = value as Values | null;
    if (record === null) return null;
    for (const key of negates) record[key] = negated(record[key]);
    for (const [old, key] of Object.entries(renames)) {
      record[key] = record[old];
      delete record[old];
    }
    return pick ? record[pick] : record;
  }

  /** A call that cannot fail in C leaves out the pages that it could not read. */
  #checkReads(): void {
    const frame = this.#frame;
    const snapshot = frame.snapshot();
    if (!snapshot) return;
    const context = frame.engine.call("karst_snapshot_context", [snapshot]);
    const error = errorRoom(frame);
    check(frame, frame.engine.call("karst_context_check_reads", [context, error]), error);
  }

  run(): unknown {
    const { returns, results = [], consumes } = this.#call;
    this.#prepare();
    let returned = this.#callC();

    // A list that did not fit is asked for again.
    const capacity = this.#params[this.#role("capacity")];
    const told = capacity ? this.#params[this.#role("length")] : undefined;
    const length = returns === "length" ? (returned as number) : told ? this.get(told.name) : undefined;
    if (capacity && length !== undefined && length > FIRST_CAPACITY) {
      this.set(capacity.name, length);
      this.#makeRoom();
      returned = this.#callC();
    }

    const status = returns === "status" ? returned : 0;
    if (consumes === "always" || (consumes && !status)) resourceOf(this.#self).forget();
    check(this.#frame, status, this.#error);
    if (this.#frame.engine.paged && returns !== "status" && !consumes) this.#checkReads();
    if (returns === "found" && !returned) return null;
    const found = results.map((each) => [each.name, this.#result(each, returned, length)] as const);
    return found.length > 1
      ? Object.fromEntries(found)
      : found.length > 0
        ? this.#shaped(found[0][1])
        : undefined;
  }
}

/** `names` is the object whose materials and the like go by name, if it is not `self`. */
export function invoke(
  engine: Engine,
  call: Call,
  self: object | undefined,
  given: Values,
  names = self,
): unknown {
  const subject: Resource | undefined = names && resourceOf(names);
  // A call may free an object whose children it needs gone.
  if (call.consumes) for (const child of [...resourceOf(self).children]) child.free();
  return engine.within(subject, (frame) => new Invocation(frame, call, self, given).run());
}
