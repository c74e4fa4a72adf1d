/** Jobs, and telling the core how a run fares, on which its pending fingerprints depend. */
import { getEnvironmentData, isMainThread, setEnvironmentData } from "node:worker_threads";
import { addon, currentJob, type JobHandle } from "./addon";
import { refuseUnknown } from "./errors";

const MAIN_THREAD_COMMITS = "gluestick.mainThreadCommits";
const unfinished = new Set<JobHandle>();

/**
 * Runs `work`, and publishes all exports, snapshots and fingerprints that it wrote together, or none if it throws.
 * If `work` returns a promise, the job lasts until that settles. A job that `work` begins is part of this one; others
 * that run meanwhile are separate.
 */
export function job<Result>(work: () => Result, options: { rootDir?: string } = {}): Result {
  refuseUnknown("job", options, { rootDir: true });
  const handle = addon.beginJob({ rootDir: options.rootDir });
  unfinished.add(handle);
  const succeed = <Value>(value: Value): Value => {
    endJob(handle, true);
    return value;
  };
  const fail = (error: unknown): never => {
    endJob(handle, false);
    throw error;
  };
  let result: Result;
  try {
    result = currentJob.run(handle, () => adopted(work()));
  } catch (error) {
    return fail(error);
  }
  return result instanceof Promise ? (result.then(succeed, fail) as Result) : succeed(result);
}

/** Another library's promise becomes a native one. */
function adopted<Result>(result: Result): Result {
  const isThenable = typeof (result as { then?: unknown } | null | undefined)?.then === "function";
  return isThenable ? (Promise.resolve(result) as Result) : result;
}

function endJob(handle: JobHandle, commits: boolean): void {
  unfinished.delete(handle);
  addon.endJob({ job: handle, commits });
}

/** Makes the fingerprints of `dropRedundant` final now. Inside a job it does nothing, since the job's end decides. */
export function commit(): void {
  addon.commitFingerprints({ atExit: false });
}

/** For an export, which can fail before it reaches the core. */
export function reportingFailure(name: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    const isName = typeof name === "string" && !name.includes("\0");
    addon.withdrawFingerprints({ cause: "an export failed", name: isName ? name : undefined });
    throw error;
  }
}

function withdraw(cause: string, everything = false): void {
  currentJob.exit(() => addon.withdrawFingerprints({ cause, everything }));
}

function endRun(code: number): void {
  for (const handle of unfinished) endJob(handle, false);
  try {
    if (code !== 0) withdraw("the run failed", isMainThread);
    else if (isMainThread) addon.commitFingerprints({ atExit: true });
    else if (!getEnvironmentData(MAIN_THREAD_COMMITS)) commit();
  } catch (error) {
    // Warnings are not shown once the process is exiting.
    console.error(error);
    process.exitCode = 1;
  }
}

process.on("exit", endRun);
process.on("uncaughtExceptionMonitor", () => withdraw("an exception was not caught", isMainThread));
// A worker that is terminated runs no handler of its own.
process.on("worker", (worker) => worker.once("exit", (code) => code !== 0 && withdraw("a worker thread failed")));
if (isMainThread) setEnvironmentData(MAIN_THREAD_COMMITS, true);
