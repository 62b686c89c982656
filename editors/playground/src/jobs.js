// Long work runs in a worker of its own, one job at a time, with its progress in a bar that can stop it.
import { $ } from "./dom.js";
import { Dropped } from "./python.js";

const MOST_MEMORY = 2 ** 30; // bytes, well short of where a browser would end the whole tab

export class Jobs {
  #running = null;

  constructor(project, python) {
    Object.assign(this, { project, python });
    $("stop").onclick = () => this.stop();
    project.on("opened", () => this.stop());
  }

  stop() {
    this.python.stop();
  }

  /** Gives `{ value }`; or `{ stopped }`, which says how far it came. A refusal is thrown. */
  async run(title, method, args) {
    this.stop();
    const job = (this.#running = { began: performance.now(), counts: "", cause: "", doing: "Starting Python" });
    const onProgress = (progress) => {
      job.doing = title;
      if (progress?.memory > MOST_MEMORY) {
        job.cause = " for lack of memory";
        this.stop();
      }
      const counters = Object.entries(progress?.counters ?? {}).filter(([, number]) => number);
      if (counters.length)
        job.counts = counters.map(([name, number]) => `${number.toLocaleString("en")} ${name}`).join(", ");
    };
    const seconds = () => `${((performance.now() - job.began) / 1000).toFixed(1)} s`;
    const ticker = setInterval(() => {
      $("job").hidden = false;
      $("job-title").textContent = job.doing;
      $("job-progress").textContent = [seconds(), job.counts].filter(Boolean).join(" · ");
    }, 100);
    try {
      const { main: file, problem } = this.project;
      return { value: await this.python.ask(method, { file, problem, ...args }, { lane: "job", onProgress }) };
    } catch (error) {
      if (!(error instanceof Dropped)) throw error;
      if (this.#running !== job) throw error;
      return {
        stopped: `Stopped${job.cause} after ${seconds()}${job.counts && `, with ${job.counts}`}. Nothing is proved.`,
      };
    } finally {
      clearInterval(ticker);
      if (this.#running === job) $("job").hidden = true;
    }
  }
}
