// Changes that have not been saved. It holds only what differs from the daemon's settings.

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)$/;

/** `{value}` for a number that a field accepts, or else `{problem}`, which names a line of text. */
export function parseNumber(field, typed) {
  // NFKC turns the full-width digits of a Chinese keyboard into plain ones.
  const text = typed.normalize("NFKC").trim();
  if (!text && field.optional) return { value: null };
  const value = Number(text);
  if (!DECIMAL.test(text) || !Number.isFinite(value)) return { problem: "needsNumber" };
  if (field.kind === "integer" && !Number.isSafeInteger(value)) return { problem: "needsInteger" };
  if (field.above !== null && value <= field.above) return { problem: "needsAbove" };
  if (field.least !== null && value < field.least) return { problem: "needsLeast" };
  if (field.most !== null && value > field.most) return { problem: "needsMost" };
  return { value };
}

/** A path is where a value goes in the request, like `["engines", "zhipu", "channel"]`. */
export class Draft {
  #entries = new Map();
  onchange = () => {};

  /** `entry` has a `value` or a `problem`, and for a number also the text that was `typed`. */
  set(path, entry, saved) {
    if (!entry.problem && entry.value === saved) this.#entries.delete(JSON.stringify(path));
    else this.#entries.set(JSON.stringify(path), entry);
    this.onchange();
  }

  entry(path) {
    return this.#entries.get(JSON.stringify(path));
  }

  value(path, saved) {
    const entry = this.entry(path);
    return entry ? entry.value : saved;
  }

  clear() {
    this.#entries.clear();
  }

  get size() {
    return this.#entries.size;
  }

  get invalid() {
    return [...this.#entries.values()].filter((entry) => entry.problem).length;
  }

  changes() {
    // No prototypes, since an engine may be named "constructor".
    const changes = Object.create(null);
    for (const [key, { value }] of this.#entries) {
      const path = JSON.parse(key);
      const last = path.pop();
      path.reduce((table, name) => (table[name] ??= Object.create(null)), changes)[last] = value;
    }
    return changes;
  }
}
