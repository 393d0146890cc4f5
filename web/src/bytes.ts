// Arrays arrive as bytes inside a message, at any alignment, so each is copied once.

export const floats = (bytes: Uint8Array) => new Float32Array(bytes.slice().buffer);
export const unsignedShorts = (bytes: Uint8Array) => new Uint16Array(bytes.slice().buffer);
export const unsignedInts = (bytes: Uint8Array) => new Uint32Array(bytes.slice().buffer);
