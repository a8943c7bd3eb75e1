// Once the owner has signed out, nothing shown or typed before may come back: not in another tab, from the
// back/forward cache, in a restored form, from the browser's storage or from a page's address.
//
// The browser's storage holds the time of the last sign-out, and each entry of the history notes that time as it
// is made. A page that noted an earlier one empties itself and loads afresh. This runs before the page is drawn.
"use strict";
{
  const { signin, signedIn } = document.currentScript.dataset;
  const { style } = document.documentElement;
  // The keys hold the path, as two servers may share an origin behind a proxy.
  const LAST_SIGN_OUT = `lodlink ${signin} last sign-out`;
  const SESSION = `lodlink ${signin} session`;
  const EDITOR_KEY = "yasqe_editor_query";
  const WAIT_FOR_SERVER_MS = 3000;

  const lastSignOut = () => localStorage.getItem(LAST_SIGN_OUT);
  const noteInHistory = (address) => history.replaceState({ lastSignOut: lastSignOut() }, "", address);

  function recordSignOut() {
    for (const key of Object.keys(localStorage)) {
      if (key === SESSION || key.includes(EDITOR_KEY)) localStorage.removeItem(key);
    }
    localStorage.setItem(LAST_SIGN_OUT, Date.now());
  }

  if (signedIn === "true") localStorage.setItem(SESSION, "active");
  else if (localStorage.getItem(SESSION) === "ending") recordSignOut();
  const lastSignOutAtLoad = lastSignOut();

  function isFromBeforeSignOut() {
    if (!history.state) noteInHistory();
    return lastSignOutAtLoad !== lastSignOut() || history.state.lastSignOut !== lastSignOut();
  }

  function discardPage() {
    window.stop();
    document.body?.replaceChildren();
    // The fragment may hold a query, and `q` the words of a search.
    const address = new URL(location.pathname + location.search, location);
    if (address.searchParams.has("q")) address.searchParams.delete("q");
    noteInHistory(address);
    // Unlike a reload, this restores no form.
    location.replace(address);
  }

  function showOrDiscard() {
    if (isFromBeforeSignOut()) discardPage();
    else style.opacity = "";
  }

  /** A session also ends when it expires or the token is renewed, which only the server knows. */
  async function checkWithServer() {
    if (localStorage.getItem(SESSION) && !isFromBeforeSignOut()) {
      const options = { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(WAIT_FOR_SERVER_MS) };
      const reply = await fetch(signin, options).catch(() => null);
      if (reply?.ok && !(await reply.json()).signed_in) recordSignOut();
    }
    showOrDiscard();
  }

  // A guest's page does not prove that the session is over: a link from another site carries no cookie.
  if (signedIn === "true") showOrDiscard();
  else checkWithServer();

  addEventListener("submit", ({ target }) => target.id === "sign-out" && localStorage.setItem(SESSION, "ending"));
  addEventListener("storage", ({ key }) => key === LAST_SIGN_OUT && showOrDiscard());
  addEventListener("popstate", showOrDiscard);
  addEventListener("pageshow", ({ persisted }) => persisted && checkWithServer());
  addEventListener("pagehide", ({ persisted }) => {
    // The back/forward cache draws a page before its script can run.
    if (persisted && localStorage.getItem(SESSION)) style.opacity = 0;
    for (const field of document.querySelectorAll("input[type=password]")) field.value = "";
  });
}
