// Work is kept in the browser's local storage, one record for each project, and written at every change.

const PREFIX = "prodsys:work:";

export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
export const keyOf = (id) => PREFIX + id;

/** A record is `{ id, revision, parent, savedAt, files }`, where `parent` is the revision that it replaced. */
export function read(id) {
  try {
    return JSON.parse(localStorage.getItem(keyOf(id)));
  } catch {
    return null; // storage is switched off, or the record is damaged
  }
}

/** The newest first. */
export function readAll() {
  try {
    const ids = Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : []));
    return ids
      .map(read)
      .filter((record) => record?.files)
      .sort((a, b) => b.savedAt - a.savedAt);
  } catch {
    return [];
  }
}

/** Stores the files that came from `record`, and gives their record. If another tab has changed that record since,
 * they become a project of their own, so neither tab's work is lost. Throws if there is no room. */
export function write(record, files) {
  const isCurrent = record && read(record.id)?.revision === record.revision;
  const next = {
    id: isCurrent ? record.id : newId(),
    revision: newId(),
    parent: record?.revision,
    savedAt: Date.now(),
    files,
  };
  localStorage.setItem(keyOf(next.id), JSON.stringify(next));
  return next;
}

export function remove(id) {
  localStorage.removeItem(keyOf(id));
}
