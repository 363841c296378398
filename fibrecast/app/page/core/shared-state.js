// Data that the views of one tab group share, such as a plant's log. It is kept in memory and in
// sessionStorage, so it survives a reload and is deleted when the browser tab closes.

const cache = new Map();

function getValue(key) {
  if (!cache.has(key)) cache.set(key, JSON.parse(sessionStorage.getItem(key)));
  return cache.get(key);
}

function setValue(key, value) {
  cache.set(key, value);
  sessionStorage.removeItem(key);
  try {
    if (value !== null) sessionStorage.setItem(key, JSON.stringify(value));
  } catch (error) {
    // A value over the storage quota stays in memory only.
    if (error.name !== "QuotaExceededError") throw error;
  }
}

/** Returns {get, set, delete} for `groupId`. Values are JSON data; a missing value is null. */
export function getSharedState(groupId) {
  const toKey = (name) => `fibrecast-state:${groupId}:${name}`;
  return {
    get: (name) => getValue(toKey(name)),
    set: (name, value) => setValue(toKey(name), value),
    delete: (name) => setValue(toKey(name), null),
  };
}
