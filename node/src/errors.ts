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
