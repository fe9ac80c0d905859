// The value of a caller's script as JSON. A function is called first, and a promise awaited.
async function () {
  'use strict';
  const value = await (typeof this === 'function' ? this() : this);
  const ancestors = [];
  return JSON.stringify(value, function (_, item) {
    if (typeof item === 'bigint' || typeof item === 'symbol' || item instanceof Error) return String(item);
    if (typeof item !== 'object' || item === null) return item;
    if (item instanceof Node) return item.cloneNode(false).outerHTML?.replace(/ value="[^"]*"/, '') ?? item.nodeName;
    if (item === window) return '[window]';
    while (ancestors.length && ancestors.at(-1).copy !== this) ancestors.pop();
    if (ancestors.some((ancestor) => ancestor.item === item)) return '[circular]';
    const listed = item instanceof Set || item instanceof NodeList || item instanceof HTMLCollection;
    const copy = item instanceof Map ? Object.fromEntries(item) : listed ? [...item] : item;
    ancestors.push({ item, copy });
    return copy;
  }) ?? 'null';
}
