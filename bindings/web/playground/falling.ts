// What the visitor has cut loose, from its dig until it shows as ground again.
import type { Karst, Piece, Rubble } from "karst";
import type { PieceObject, Terrain } from "karst/three";

const LONGEST_FALL_S = 30;

export class Falling {
  readonly #karst: Karst;
  readonly #objects = new Map<ReturnType<Rubble["add"]>, PieceObject>();
  #rubble: Rubble | undefined;

  constructor(karst: Karst) {
    this.#karst = karst;
  }

  get count(): number {
    return this.#objects.size;
  }

  add(terrain: Terrain, pieces: readonly Piece[]): void {
    for (const piece of pieces) {
      this.#rubble ??= this.#karst.rubble();
      const object = terrain.objectOf(piece);
      object.visible = false;
      this.#objects.set(this.#rubble.add(terrain.world, piece.data), object);
      terrain.add(object);
    }
  }

  /** Call it after the terrain's update, so that a piece and the ground change in one frame. */
  step(terrain: Terrain, seconds: number): void {
    const shown = this.count > 0 && terrain.view.snapshot();
    if (!shown) return;
    try {
      this.#rubble?.update(terrain.world, shown, seconds);
    } finally {
      shown.close();
    }
    for (const [id, object] of this.#objects) {
      const pose = this.#rubble?.pose(id);
      object.visible = pose?.visible ?? false;
      if (pose) {
        object.position.fromArray(pose.at);
        object.quaternion.fromArray(pose.rotation);
      } else {
        object.dispose();
        this.#objects.delete(id);
      }
    }
  }

  /** Puts all into the world at once. */
  land(terrain: Terrain): void {
    this.#rubble?.update(terrain.world, null, LONGEST_FALL_S);
    this.forget();
  }

  forget(): void {
    for (const object of this.#objects.values()) object.dispose();
    this.#objects.clear();
    this.#rubble?.close();
    this.#rubble = undefined;
  }
}
