import { signal } from "@preact/signals";

export const TABS = ["Home", "Muscles", "Joints", "View"] as const;
export const tab = signal<(typeof TABS)[number]>("Home");
