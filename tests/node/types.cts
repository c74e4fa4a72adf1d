// Compiled, never run: the declarations as a strict user of `require` meets them.
import gs = require("gluestick-c");

export const streams: string[] = new gs.Reader().keys();
// @ts-expect-error: a missing stream is null.
export const height: number = new gs.Reader().get("users").height;
