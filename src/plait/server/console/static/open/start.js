// Signs in with the link's code if there is one, and then loads the console itself.

import { h } from "./dom.js";
import { applyPreferences } from "./preferences.js";
import { forgetSession, session, signIn } from "./session.js";
import { reasonFor, showSignIn } from "./sign-in.js";

function takeCode() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code) history.replaceState(null, "", location.pathname);
  return code;
}

function loadStyles(href) {
  return new Promise((onload, onerror) => {
    document.head.append(h("link", { rel: "stylesheet", href, onload, onerror }));
  });
}

async function enter(reason) {
  if (!session()) return showSignIn(enter, reason);
  const folder = `/console/app-${session().id}`;
  const probe = await fetch(`${folder}/main.js`, { method: "HEAD" }).catch(() => null);
  if (probe?.status === 401) forgetSession();
  if (!probe?.ok) return showSignIn(enter, probe ? (reason ?? "ended") : "unreachable");
  const sheets = ["layout", "playground", "settings", "health"];
  const [app] = await Promise.all([
    import(`${folder}/main.js`),
    ...sheets.map((name) => loadStyles(`${folder}/${name}.css`)),
  ]);
  await app.start();
}

applyPreferences();
// A link pasted into a tab that is already here changes only the fragment.
addEventListener("hashchange", () => location.hash.startsWith("#code=") && location.reload());
const code = takeCode();
await enter(code ? await signIn(code).catch((refusal) => reasonFor(refusal, "link")) : undefined);
