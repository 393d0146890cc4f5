import { signal } from "@preact/signals";

export const TABS = ["Home", "Live", "Sequence", "Muscles", "Joints", "Injury", "View"] as const;
export const tab = signal<(typeof TABS)[number]>("Home");
