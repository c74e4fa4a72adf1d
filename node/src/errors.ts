/** What kind of failure it was. `HOST` is one inside Polars. */
export type ErrorCode = "DATA" | "LIMIT" | "ARGUMENT" | "NOT_FOUND" | "IO" | "MEMORY" | "HOST";

/** Every error of the library. The message names the place and the cause. */
export class GluestickError extends Error {
  override readonly name = "GluestickError";
  readonly code: ErrorCode;
  /** The system's number for the failure, if `code` is `IO`. It is negative, as in Node's own errors. */
  declare readonly errno?: number;

  constructor(message: string, code: ErrorCode = "DATA", options?: ErrorOptions & { errno?: number }) {
    super(message, options);
    this.code = code;
    if (options?.errno) this.errno = options.errno;
  }
}

/**
 * Runs work of Polars, whose failures are those of the data at `place`.
 * @internal
 */
export function blamingData<Result>(place: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    if (cause instanceof GluestickError) throw cause;
    throw new GluestickError(`${place}: ${cause instanceof Error ? cause.message : cause}`, "DATA", { cause });
  }
}

/**
 * A misspelt option would otherwise have no effect. The compiler sees to it that `known` lists them all.
 * @internal
 */
export function refuseUnknown<Options extends object>(
  call: string,
  options: Options,
  known: NoInfer<Record<keyof Options, true>>,
): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new GluestickError(`the options of ${call} must be an object`, "ARGUMENT");
  }
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || Object.hasOwn(known, name)) continue;
    const names = Object.keys(known).sort().join(", ");
    throw new GluestickError(`${call} has no option ${JSON.stringify(name)}; it takes ${names}`, "ARGUMENT");
  }
}
