// What the marks on the body mean.

import { injuries } from "./state";

export function InjuryKey() {
  const now = injuries.value;
  if (!now?.entries.length) return null;
  const shown = {
    permanent: now.cavities.length && "Permanent cavity",
    temporary: now.cavities.length && "Temporary cavity",
    torn: now.torn.some(Boolean) && "Torn or cut muscle",
    paralysed: now.paralysed.some(Boolean) && "Paralysed or weak",
    broken: now.breaks.length && "Broken bone",
  };
  return (
    <div class="injury-key">
      {Object.entries(shown).map(([mark, text]) => (text ? <span class={mark}>{text}</span> : null))}
    </div>
  );
}
