/** The client's properties that hold data or internals, and no public methods. */
const NOT_RESOURCES = new Set(["profile", "session", "stateStore"]);

/** Every method of a client and of the resources on it, inherited ones too: its dotted name, and a way to call it. */
export function methodsOf(holder, prefix = "") {
  const methods = [];
  for (let type = Object.getPrototypeOf(holder); type !== Object.prototype; type = Object.getPrototypeOf(type)) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(type))) {
      if (name !== "constructor" && typeof value === "function") methods.push([prefix + name, value.bind(holder)]);
    }
  }
  for (const [name, value] of Object.entries(holder)) {
    if (typeof value === "object" && !NOT_RESOURCES.has(name)) methods.push(...methodsOf(value, `${prefix}${name}.`));
  }
  return methods;
}
