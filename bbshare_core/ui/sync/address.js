// One entry in the browser's history for each thing that the user does.
//
// Streamlit adds one entry for a new page and another for a new query. Back would then stop
// between them, at the old page with the new deal.

if (!window.bbshareJoinsEntries) {
  window.bbshareJoinsEntries = true;
  const push = history.pushState.bind(history);
  let hasActed = false;
  for (const type of ["click", "keydown", "change", "drop"]) {
    addEventListener(type, () => (hasActed = true), { capture: true });
  }
  addEventListener("popstate", () => (hasActed = false));
  history.pushState = (...entry) => {
    if (hasActed) push(...entry);
    else history.replaceState(...entry);
    hasActed = false;
  };
}
