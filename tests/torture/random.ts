import { hash } from "node:crypto";

/** Numbers that follow from a seed alone. */
export class Random {
  #drawn = 0;

  constructor(seed) {
    this.seed = seed;
  }

  below(limit) {
    return parseInt(hash("sha1", `${this.seed} ${this.#drawn++}`).slice(0, 12), 16) % limit;
  }

  pick(items) {
    return items[this.below(Math.max(1, items.length))];
  }
}
