// Asking a worker. Requests wait in line, so that one that has gone stale can be dropped before it is begun.

/** Python refused the user's input. `errors` say why. */
export class Refusal extends Error {
  constructor(errors) {
    super(errors[0].message);
    this.errors = errors;
  }
}

/** The request was stopped, or a newer one took its place. */
export class Dropped extends Error {}

export class Python {
  #worker = null;
  #waiting = [];
  #current = null;
  #sentFiles = null;
  #watchdog = null;

  /** `files()` gives the project's files: the same object until one changes. A request that has run for `patience`
   * milliseconds is given up once they have changed. */
  constructor(files, patience = Infinity) {
    this.files = files;
    this.patience = patience;
  }

  start() {
    if (this.#worker) return;
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.onerror = (event) => this.#receive({ failure: event.message ?? "the worker could not be loaded" });
    this.#sentFiles = null;
  }

  /** Requests in one `lane` replace each other. `onProgress` hears that work has begun, and then how it goes. */
  ask(method, args, { lane = method, onProgress } = {}) {
    for (const stale of this.#waiting.filter((each) => each.lane === lane)) stale.reject(new Dropped());
    this.#waiting = this.#waiting.filter((each) => each.lane !== lane);
    return new Promise((resolve, reject) => {
      this.#waiting.push({ method, args, files: this.files(), lane, onProgress, resolve, reject });
      this.#sendNext();
    });
  }

  /** Ends the worker, which frees all that it held, and starts another. */
  stop() {
    if (!this.#current) return;
    this.#discardWorker();
    this.#finish((request) => request.reject(new Dropped()));
    this.start();
  }

  #discardWorker() {
    this.#worker?.terminate();
    this.#worker = null;
  }

  #sendNext() {
    if (this.#current || !this.#waiting.length) return;
    this.start();
    const { method, args, files } = (this.#current = this.#waiting.shift());
    this.#worker.postMessage({ method, arguments: args, ...(files !== this.#sentFiles && { files }) });
    this.#sentFiles = files;
  }

  #receive({ begun, progress, answer, failure }) {
    if (begun && this.patience < Infinity) {
      this.#watchdog = setInterval(() => this.#current.files !== this.files() && this.stop(), this.patience);
    }
    if (begun || progress) {
      this.#current.onProgress?.(progress);
    } else if (answer) {
      this.#finish((request) =>
        answer.errors ? request.reject(new Refusal(answer.errors)) : request.resolve(answer.value),
      );
    } else {
      this.#discardWorker();
      const error = { severity: "error", message: "Python has failed, and will be started again", notes: [failure] };
      this.#finish((request) => request?.reject(new Refusal([error])));
    }
  }

  #finish(settle) {
    const request = this.#current;
    clearInterval(this.#watchdog);
    this.#current = null;
    settle(request);
    this.#sendNext();
  }
}

/** For a `catch`: passes the errors of a refusal to `show`, and ignores a request that was dropped. */
export function refused(show = () => {}) {
  return (error) => {
    if (error instanceof Refusal) show(error.errors);
    else if (!(error instanceof Dropped)) throw error;
  };
}
